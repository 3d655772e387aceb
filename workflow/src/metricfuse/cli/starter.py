"""The commented config that `metricfuse init` writes."""

import os
from importlib.resources import files
from pathlib import Path
from string import Template

from metricfuse._core.errors import InputError
from metricfuse.distances.registry import METRICS
from metricfuse.features.registry import SCALINGS
from metricfuse.fusion.registry import METHODS
from metricfuse.io.atomic import write_text


def write_starter(folder: Path) -> Path:
    path = folder / "config.yaml"
    if os.path.lexists(path):
        raise InputError(f"{path} exists already")
    template = Template((files("metricfuse.cli") / "starter.yaml").read_text(encoding="utf-8"))
    names = {"metrics": METRICS, "scalings": SCALINGS, "methods": list(METHODS)[1:]}
    write_text(path, template.substitute({key: ", ".join(own) for key, own in names.items()}))
    return path
