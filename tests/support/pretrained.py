"""Samples for pretrained models, and tiny models with random weights, which need no network."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from metricfuse.features.registry import has_models_extra

TOPICS = {
    "cooking": "bake bread oven flour butter sugar dough recipe",
    "football": "goal match referee striker league penalty stadium coach",
    "space": "rocket orbit planet telescope galaxy launch astronaut moon",
}
COLOURS = {"red": (220, 30, 30), "green": (30, 140, 30), "blue": (60, 60, 255)}


def topic_texts(per_topic=12):
    """A table of `text` and `label`, by ID."""
    random = np.random.default_rng(0)
    rows = {
        f"{topic}{n}": (f"The {' '.join(random.choice(words.split(), 5, False))}, they say.", topic)
        for topic, words in TOPICS.items()
        for n in range(per_topic)
    }
    return pd.DataFrame(rows, ["text", "label"]).T.rename_axis("id")


def coloured(path, colour, seed):
    noise = np.random.default_rng(seed).integers(-25, 25, (40, 56, 3))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.uint8((noise + COLOURS[colour]).clip(0, 255))).save(path)


def coloured_folder(folder="photos", per_colour=8):
    """The colour of each image, by its ID."""
    colours = {f"{c}/{c}{n}.png": c for c in COLOURS for n in range(per_colour)}
    for seed, (sample, colour) in enumerate(colours.items()):
        coloured(Path(folder, sample), colour, seed)
    return pd.Series(colours)


@pytest.fixture(autouse=True)
def _no_models_extra(request, monkeypatch):
    """Only a test that asks for the extra sees it, so installing it changes no other."""
    if "models_extra" not in request.fixturenames:
        monkeypatch.setitem(sys.modules, "transformers", None)


@pytest.fixture(scope="session")
def models_extra():
    if not has_models_extra():
        assert not os.environ.get("REQUIRE_MODELS"), "the extra `models` is missing"
        pytest.skip("needs the extra `models`; run make test-models")


@pytest.fixture
def embeddings(models_extra, tmp_path, monkeypatch):
    """An empty cache."""
    monkeypatch.setenv("METRICFUSE_EMBEDDINGS", str(tmp_path / "embeddings"))
    return tmp_path / "embeddings"


@pytest.fixture(scope="session")
def tiny_models(models_extra, tmp_path_factory):
    """A folder with the models vit, resnet, bert and clip."""
    import torch
    import transformers as t

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("models")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *" ".join(TOPICS.values()).split()]
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    seeing = sizes | {"intermediate_size": 32, "image_size": 32, "patch_size": 16}
    reading = sizes | {"intermediate_size": 32, "vocab_size": len(words)}
    reading |= {"max_position_embeddings": 24, "bos_token_id": 2, "eos_token_id": 3}
    models = {
        "vit": t.ViTForImageClassification(t.ViTConfig(**seeing)),
        "resnet": t.ResNetModel(t.ResNetConfig(embedding_size=8, hidden_sizes=[16], depths=[1])),
        "bert": t.BertModel(t.BertConfig(**reading)),
        "clip": t.CLIPModel(t.CLIPConfig(text_config=reading, vision_config=seeing)),
    }
    for name, model in models.items():
        model.save_pretrained(folder / name)
        if name != "bert":
            settings = {"size": 32, "image_mean": [0.4, 0.5, 0.6], "image_std": [0.2, 0.3, 0.4]}
            (folder / name / "preprocessor_config.json").write_text(json.dumps(settings))
        if name in ("bert", "clip"):
            t.BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(
                folder / name
            )
    return folder
