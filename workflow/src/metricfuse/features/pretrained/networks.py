"""Run a pretrained network on one batch, and pool its output to one row a sample."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from metricfuse._core.errors import InputError
from metricfuse.features.pretrained.files import ModelFiles

_USUAL_SIDE = 224
_MAX_TOKENS = 512
# Tokenizing all of a book would take longer than the network does.
_CHARACTERS_PER_TOKEN = 20
_SAFE: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}


class Network:
    def __init__(self, files: ModelFiles) -> None:
        self.device = torch.accelerator.current_accelerator(True) or torch.device("cpu")
        self.is_on_cpu = self.device.type == "cpu"
        # Threads take turns at a GPU, and prepare their next batches meanwhile.
        self._turn = nullcontext() if self.is_on_cpu else threading.Lock()
        with _loading():
            model, found = transformers.AutoModel.from_pretrained(
                files.folder,
                use_safetensors=True,
                dtype=torch.float32,
                output_loading_info=True,
                **_SAFE,
            )
        # Missing weights would be random. A classifier lacks only those of the unused pooler.
        if lacking := sorted(key for key in found["missing_keys"] if "pooler" not in key):
            raise InputError(f"its weights lack {lacking[0]}")
        self.model = model.to(self.device).eval()

    @contextmanager
    def running(self) -> Iterator[None]:
        with self._turn, torch.inference_mode():
            try:
                yield
            except (RuntimeError, ValueError, TypeError, IndexError, AttributeError) as error:
                raise InputError(f"it cannot embed these samples: {error}") from None


class ImageNetwork(Network):
    def __init__(self, files: ModelFiles, size: int | None) -> None:
        super().__init__(files)
        settings = files.settings("preprocessor_config.json")
        trained = settings.get("do_center_crop", True) and settings.get("crop_size")
        trained = trained or settings.get("size", _USUAL_SIDE)
        self.side = size or (
            min(filter(None, trained.values())) if type(trained) is dict else trained
        )
        self.batch_size = 4 if self.is_on_cpu else 32
        settings = settings if settings.get("do_normalize", True) else {}
        self._mean, self._spread = (
            255 * torch.tensor(settings.get(key, usual), device=self.device).reshape(-1, 1, 1)
            for key, usual in (("image_mean", 0.0), ("image_std", 1.0))
        )
        self._has_class_token = any("cls_token" in name for name in self.model.state_dict())

    def pixels(self, picture: Image.Image) -> np.ndarray:
        """The whole picture, as a square. The usual crop would cut off the ends of a long shape."""
        size = (self.side, self.side)
        return np.asarray(picture.convert("RGB").resize(size, Image.Resampling.BICUBIC))

    def __call__(self, images: Sequence[np.ndarray]) -> np.ndarray:
        batch = torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2)
        with self.running():
            batch = (batch.to(self.device) - self._mean) / self._spread
            if hasattr(self.model, "get_image_features"):  # CLIP and its like
                return _array(self.model.get_image_features(pixel_values=batch).pooler_output)
            states = self.model(pixel_values=batch).last_hidden_state
            if states.ndim == 4:
                return _array(states.mean((2, 3)))
            if not self._has_class_token:
                return _array(states.mean(1))
            # As DINOv2's own classifier takes them.
            patches = states[:, 1 + getattr(self.model.config, "num_register_tokens", 0) :]
            return _array(torch.cat([states[:, 0], patches.mean(1)], 1))


class TextNetwork(Network):
    def __init__(self, files: ModelFiles) -> None:
        super().__init__(files)
        with _loading():
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(files.folder, **_SAFE)
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        self._tokenizer.padding_side = "right"
        self._tokenizing = threading.Lock()
        self.batch_size = 16 if self.is_on_cpu else 128
        self._max_tokens = min(
            files.settings("sentence_bert_config.json").get("max_seq_length") or _MAX_TOKENS,
            getattr(self.model.config.get_text_config(), "max_position_embeddings", _MAX_TOKENS),
            self._tokenizer.model_max_length,
            _MAX_TOKENS,
        )
        self._takes_first = files.settings("1_Pooling/config.json").get("pooling_mode_cls_token")
        if self.model.config.is_encoder_decoder:
            self.model = self.model.get_encoder()

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        starts = [text[: _CHARACTERS_PER_TOKEN * self._max_tokens] for text in texts]
        with self._tokenizing:
            tokens = self._tokenizer(
                starts,
                padding=True,
                truncation=True,
                max_length=self._max_tokens,
                return_attention_mask=True,
                return_tensors="pt",
            )
        with self.running():
            tokens = tokens.to(self.device)
            if hasattr(self.model, "get_text_features"):
                return _array(self.model.get_text_features(**tokens).pooler_output)
            states, mask = self.model(**tokens).last_hidden_state, tokens.attention_mask[..., None]
            return _array(
                states[:, 0] if self._takes_first else (states * mask).sum(1) / mask.sum(1)
            )


@contextmanager
def one_thread_each() -> Iterator[None]:
    """Batches run side by side instead, so that the number of threads changes no sum."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _array(rows: torch.Tensor) -> np.ndarray:
    return rows.cpu().numpy()


@contextmanager
def _loading() -> Iterator[None]:
    """Without the library's bars, and its reports of weights that are not needed."""
    logging = transformers.logging
    level, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # A loader may answer a damaged file with any type.
        cause = str(error).strip().partition("\n")[0]
        cause = "it needs code of its own, which is never run" if "custom code" in cause else cause
        raise InputError(f"it cannot be loaded: {cause}") from None
    finally:
        logging.set_verbosity(level)
        if had_bars:
            logging.enable_progress_bar()
