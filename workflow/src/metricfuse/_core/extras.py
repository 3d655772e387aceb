"""Import a package that only an extra installs."""

from importlib import import_module
from typing import Any

from metricfuse._core.errors import InputError


def from_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"{purpose} needs {module.partition('.')[0]}; run: pip install 'metricfuse[{extra}]'"
        ) from None
