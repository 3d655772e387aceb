"""Render a template as one self-contained HTML page."""

import base64
import math
import platform
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from metricfuse import __version__
from metricfuse._core.messages import counted


def data_uri(image: bytes, image_format: str) -> str:
    return f"data:image/{image_format};base64,{base64.b64encode(image).decode()}"


def render(template: str, **values: Any) -> str:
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
    return environment.get_template(template).render(values)


def versions() -> dict[str, str]:
    packages = ("numpy", "scipy", "scikit-learn", "scikit-image", "numba")
    own = {"metricfuse": __version__, "python": platform.python_version()}
    return own | {package: version(package) for package in packages}
