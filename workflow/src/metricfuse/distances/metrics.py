"""The names of the metrics between feature vectors."""

import re

from metricfuse._core.errors import InputError

_ALIASES = {"euclidean": "l2", "manhattan": "l1", "cityblock": "l1"}
_LP = re.compile(r"l(\d+(?:\.\d+)?)")

# The p-th root of a sum of many terms overflows for a smaller p.
_SMALLEST_P = 0.1


def lp_exponent(metric: str) -> float | None:
    """The p of an Lp metric, or None for cosine and chi2. Any other name is an error."""
    if metric in ("cosine", "chi2"):
        return None
    match = _LP.fullmatch(_ALIASES.get(metric, metric)) if isinstance(metric, str) else None
    if match is None or float(match[1]) < _SMALLEST_P:
        raise InputError(
            f"unknown metric {metric!r}: use 'euclidean', 'manhattan', 'cosine', 'chi2', "
            f"or 'l' and a number from {_SMALLEST_P} up, such as 'l0.5'"
        )
    return float(match[1])
