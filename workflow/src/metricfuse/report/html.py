"""Render a template as one self-contained HTML page."""

import base64
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def data_uri(image: bytes, image_format: str) -> str:
    return f"data:image/{image_format};base64,{base64.b64encode(image).decode()}"


def render(template: str, **values: Any) -> str:
    return templates_of("metricfuse.report").get_template(template).render(values)


def templates_of(package: str) -> Environment:
    return Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
