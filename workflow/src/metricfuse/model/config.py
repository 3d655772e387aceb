"""Configs for the workflow: the one that repeats a run, and the one that `init` writes."""

import os
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from metricfuse._core.errors import InputError
from metricfuse.io.atomic import write_text
from metricfuse.io.folder import CONFIG_START

_HEADER = f"""{CONFIG_START}. A later run into this folder replaces it.
# To repeat the run in the workflow, go to the folder of this file and type: metricfuse run fusion
"""


def config_text(entry: dict[str, Any], label_file: str | None) -> str:
    return _HEADER + entry_text(entry, label_file)


def entry_text(entry: dict[str, Any], label_file: str | None) -> str:
    entry = entry | ({"labels": absolute(label_file)} if label_file else {})
    config = {"version": 1, "fusions": {"fusion": entry}}
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True, width=1000)


def absolute(source: str) -> str:
    """Links are not followed, because a file's own name gives its view's name."""
    return os.fspath(Path(source).expanduser().absolute())


def write_starter(folder: Path) -> Path:
    path = folder / "config.yaml"
    if os.path.lexists(path):
        raise InputError(f"{path} exists already")
    write_text(path, (files("metricfuse.cli") / "starter.yaml").read_text(encoding="utf-8"))
    return path
