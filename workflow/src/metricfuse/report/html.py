"""Render a template as one self-contained HTML page."""

import base64
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from metricfuse._core.messages import counted
from metricfuse.io.atomic import write_text
from metricfuse.io.folder import FIGURES
from metricfuse.report import wording
from metricfuse.report.svg import Drawing


def data_uri(image: bytes, image_format: str) -> str:
    return f"data:image/{image_format};base64,{base64.b64encode(image).decode()}"


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("metricfuse.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["counted"] = counted
    environment.filters["percent"] = lambda x: f"{round(100 * x)}%" if math.isfinite(x) else ""
    environment.tests["finite"] = math.isfinite
    environment.filters["p_value"] = wording.p_value
    environment.globals |= {"wording": wording, "max_p": wording.MAX_P}
    return environment


def saved_figures(figures: Sequence[Drawing], folder: Path) -> dict[str, Drawing]:
    """Write each as a file of its own, and give them by name."""
    for figure in figures:
        (folder / FIGURES).mkdir(parents=True, exist_ok=True)
        write_text(folder / FIGURES / f"{figure.name}.svg", figure.file())
    return {figure.name: figure for figure in figures}
