"""The default models, downloaded as a user's would be, from files to a search."""

from pathlib import Path

import pandas as pd
import pytest
import yaml
from PIL import Image
from sklearn.datasets import load_sample_images

from metricfuse.features.registry import DESCRIPTORS
from running import metricfuse_run, scores

pytestmark = pytest.mark.usefixtures("embeddings")
SUBJECTS = {
    "dogs": ["dog", "puppy", "terrier", "poodle", "beagle", "spaniel"],
    "fruit": ["apple", "banana", "cherry", "mango", "peach", "plum"],
}


def test_a_text_is_found_by_its_meaning_alone(desk):
    texts = {word: f"This is about a {word}" for words in SUBJECTS.values() for word in words}
    pd.Series(texts, name="text").rename_axis("id").to_csv("notes.csv")
    fitted = desk.run("fuse", "notes.csv", "--clusters", 2)
    assert list(fitted.views) == ["notes_minilm", "notes_words", "notes_characters"]
    assert DESCRIPTORS["minilm"].model in Path("out/config.yaml").read_text()
    for line, subject in (("barking hound", "dogs"), ("juicy kiwi", "fruit")):
        found = desk.run("query", "out", line, out="found").neighbors["query"]
        assert set(found[:3]) <= set(SUBJECTS[subject])


def crop(file, photo, step):
    left, top = 100 + 20 * step, 40 + 10 * step
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(photo).crop((left, top, left + 300, top + 300)).save(file)


def test_photos_go_to_clusters_and_a_search(desk):
    temple, flower = load_sample_images().images
    for step in range(6):
        crop(f"photos/temple/{step}.jpg", temple, step)
        crop(f"photos/flower/{step}.jpg", flower, step)
    fitted = desk.run("fuse", "photos", "--clusters", 2)
    assert next(iter(fitted.views)) == "photos_dinov2"
    assert fitted.ari(pd.Series({name: name.split("/")[0] for name in fitted.clusters})) == 1
    crop("new.jpg", flower[:, ::-1], 2)
    found = desk.run("query", "out", "new.jpg", out="found").neighbors["new.jpg"]
    assert all(name.startswith("flower") for name in found[:4])


def test_the_workflow_downloads_a_model_and_embeds_in_blocks(tmp_path):
    dataset = {
        "reader": "digits",
        "subset": {"classes": 2, "per_class": 8},
        "features": {"deep": {"descriptor": "resnet", "size": 64, "blocks": 2}},
        "views": {"deep": {"features": "deep", "metric": "cosine"}},
    }
    runs = [{"methods": ["single"], "views": ["deep"]}]
    experiment = {"dataset": "few", "measures": ["map"], "runs": runs}
    config = {"datasets": {"few": dataset}, "experiments": {"deep": experiment}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    metricfuse_run(tmp_path, "results/deep/scores.tsv")
    assert (tmp_path / f"results/models/{DESCRIPTORS['resnet'].model}.txt").is_file()
    assert float(scores(tmp_path, "deep")["single", "deep", "subset", "map"]["value"]) > 70
