"""The error for input that a user can correct."""


class InputError(ValueError):
    """Bad data or settings. The message names the cause, so it is shown without a traceback."""
