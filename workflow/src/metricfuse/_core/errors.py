"""The error for input that a user can correct."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad data or settings. The message names the cause, so it is shown without a traceback."""


@contextmanager
def naming(subject: object) -> Iterator[None]:
    """Start the message of any InputError raised inside with the file or view it concerns."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}" if subject != "" else error) from None
