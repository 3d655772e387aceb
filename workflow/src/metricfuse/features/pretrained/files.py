"""Find the files of a pretrained model, in a folder or on the Hugging Face Hub."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from metricfuse._core.errors import InputError, naming
from metricfuse._core.extras import from_extra
from metricfuse.features.registry import (
    DESCRIPTORS,
    MODEL_PACKAGES,
    split_revision,
)

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
# Neither code nor pickles are ever fetched.
_WANTED = ["*.json", "*.txt", "*.model", "model*.safetensors"]
_OF_MEDIUM = {"images": "preprocessor_config.json", "texts": "tokenizer_config.json"}
# Settings by which transformers would fetch kernels from the Hub, or open other weights.
_UNSAFE = re.compile(
    r'"(quantization_config|transformers_weights)"|"(\w*implementation\w*)": [^,]*/'
)


@dataclass(frozen=True)
class ModelFiles:
    name: str  # on the Hub, or the absolute path of the folder
    revision: str  # the commit, or a hash of the folder's files
    folder: Path

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}"

    def reads(self, medium: str) -> bool:
        return (self.folder / _OF_MEDIUM[medium]).is_file()

    def settings(self, file: str) -> dict[str, Any]:
        """Empty if the model lacks that file."""
        path = self.folder / file
        try:
            return dict(json.loads(path.read_bytes())) if path.is_file() else {}
        except (ValueError, TypeError) as error:
            raise InputError(f"its {file} is damaged: {error}") from None


def names_model(text: str) -> bool:
    name = split_revision(text)[0]
    return bool(_HUB_NAME.fullmatch(name)) or _is_path(name)


def is_on_hub(model: str) -> bool:
    return names_model(model) and not _is_path(split_revision(model)[0])


def model_files(model: str) -> ModelFiles:
    """`model` is a folder or a name on the Hub, with or without @REVISION.

    The network is used only if there is no copy here.
    """
    name, revision = split_revision(model)
    if not names_model(model):
        raise InputError(
            f"unknown descriptor {model!r}: use {', '.join(DESCRIPTORS)}, a model's folder, or "
            "its name on the Hugging Face Hub, such as facebook/dinov2-base"
        )
    with naming(f"model {name}"):
        for package in MODEL_PACKAGES:
            if not find_spec(package):  # Importing one that is there would take seconds.
                from_extra(package, "models", "it")
        files = _in_folder(name, revision) if _is_path(name) else _on_hub(name, revision)
        _check(files)
    return files


def _is_path(name: str) -> bool:
    path = Path(name)
    return path.is_absolute() or name.startswith((".", "~")) or (path / "config.json").is_file()


def _in_folder(name: str, revision: str | None) -> ModelFiles:
    if not (folder := Path(name).expanduser().absolute()).is_dir():
        raise InputError("there is no such folder")
    files = sorted({file for pattern in _WANTED for file in folder.rglob(pattern)})
    digests = (_digest(file, file.stat().st_mtime_ns, file.stat().st_size) for file in files)
    found = hashlib.sha256(b"".join(digests)).hexdigest()[:16]
    if revision not in (None, found):
        raise InputError(f"its files have changed since revision {revision}; fuse again")
    return ModelFiles(str(folder), found, folder)


@cache
def _digest(file: Path, *_version: int) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def _on_hub(name: str, revision: str | None) -> ModelFiles:
    from huggingface_hub import constants, snapshot_download

    def fetched(*, offline: bool) -> ModelFiles:
        asked: dict[str, Any] = {"revision": revision, "allow_patterns": _WANTED}
        folder = Path(snapshot_download(name, local_files_only=offline, **asked))
        return ModelFiles(name, folder.name, folder)

    with suppress(OSError, ValueError):
        if _has_weights((files := fetched(offline=True)).folder):
            return files
    try:
        return fetched(offline=False)
    except Exception as error:  # The Hub, a proxy and the disk each have their own.
        cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        command = f"hf download {name}" + f" --revision {revision}" * bool(revision)
        raise InputError(
            f"there is no copy here, and it could not be downloaded ({cause}). On a machine "
            f"with a network, run `{command} --cache-dir hub`, and copy what is in hub to "
            f"{constants.HF_HUB_CACHE}; or choose other --descriptors"
        ) from None


def _has_weights(folder: Path) -> bool:
    return any(folder.glob("model*.safetensors"))


def _check(files: ModelFiles) -> None:
    shards = files.settings("model.safetensors.index.json").get("weight_map", {}).values()
    if not _has_weights(files.folder) or not all(s.endswith(".safetensors") for s in shards):
        raise InputError("it has no model.safetensors, and other weights can run code when loaded")
    if not (config := files.settings("config.json")):
        raise InputError("it has no config.json")
    if found := _UNSAFE.search(json.dumps(config)):
        raise InputError(f"its config.json sets {found[1] or found[2]}, which could run its code")
    if not any(map(files.reads, _OF_MEDIUM)):
        raise InputError(f"it has neither {' nor '.join(_OF_MEDIUM.values())}")
