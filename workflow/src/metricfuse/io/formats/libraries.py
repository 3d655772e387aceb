"""Call the libraries that parse binary formats."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from metricfuse._core.errors import InputError
from metricfuse._core.extras import from_extra


def optional(module: str, extension: str) -> Any:
    """A module of the extra `formats`."""
    return from_extra(module, "formats", f"reading {extension} files")


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """A parser may answer a damaged file with an exception of any type."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"it is not a readable {what} file: {error}") from None
