"""The metrics between features, by name."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from metricfuse._core.errors import InputError

# Given some rows of the first set and a first row of the second, returns their distances.
BlockFunction = Callable[[slice, int], Any]


class Metric(NamedTuple):
    function: str  # takes two sets of features, and returns a BlockFunction
    power: float | None = None  # the p of an Lp metric, which the function takes as well
    non_negative: bool = False  # whether it needs such features


_LP = "metricfuse.distances.sums:sum_blocks"
METRICS = {
    "euclidean": Metric(_LP, 2.0),
    "manhattan": Metric(_LP, 1.0),
    "cosine": Metric("metricfuse.distances.cosine:cosine_blocks"),
    "chi2": Metric("metricfuse.distances.sums:chi_squared_blocks", non_negative=True),
    "gower": Metric("metricfuse.distances.gower:gower_blocks"),
}
LP_PATTERN = r"cityblock|l(\d+(?:\.\d+)?)"
# On the outline of a shape.
MIN_POINTS = 16
# The p-th root of a sum of many terms overflows for a smaller p.
_MIN_POWER = 0.1


def metric_named(name: Any) -> Metric:
    if isinstance(name, str):
        if name in METRICS:
            return METRICS[name]
        if (match := re.fullmatch(LP_PATTERN, name)) and float(match[1] or 1) >= _MIN_POWER:
            return Metric(_LP, float(match[1] or 1))
    raise InputError(
        f"unknown metric {name!r}: use {', '.join(map(repr, METRICS))}, "
        f"or 'l' and a number from {_MIN_POWER} up, such as 'l0.5'"
    )
