"""Call the libraries that parse binary formats."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from metricfuse._core.errors import InputError


def optional(module: str, extension: str) -> Any:
    """A module of the extra `formats`."""
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"reading {extension} files needs {module.partition('.')[0]}; "
            "run: pip install 'metricfuse[formats]'"
        ) from None


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """A parser may answer a damaged file with an exception of any type."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"it is not a readable {what} file: {error}") from None
