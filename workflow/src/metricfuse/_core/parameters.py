"""Check the settings that users give."""

import math
from numbers import Integral, Real
from typing import Any

from metricfuse._core.errors import InputError


def require_integer(name: str, value: Any, minimum: int) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}, got {value!r}")


def require_positive(name: str, value: Any, *, allow_zero: bool = False) -> None:
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not is_number or value < 0 or (value == 0 and not allow_zero):
        bound = "zero or more" if allow_zero else "above zero"
        raise InputError(f"{name} must be a finite number, {bound}, got {value!r}")


def require_between(name: str, value: Any, lowest: float, highest: float = math.inf) -> None:
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not (is_number and lowest <= value <= highest):
        limits = f"of at least {lowest}" if highest == math.inf else f"from {lowest} to {highest}"
        raise InputError(f"{name} must be a finite number {limits}, got {value!r}")
