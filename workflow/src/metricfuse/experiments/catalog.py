"""The methods and measures that an experiment may name."""

from metricfuse._core.errors import InputError
from metricfuse.fusion import registry
from metricfuse.fusion.registry import Method
from metricfuse.projection.registry import PROJECTIONS, Projection

METHODS: dict[str, Method | Projection] = {
    "single": registry.SINGLE,
    **registry.METHODS,
    **PROJECTIONS,
}
# No setting changes their scores, so a sweep draws them as level lines.
FIXED_METHODS = ("single", "kmeans")

RETRIEVAL_MEASURES = {
    "direct": "Direct accuracy",
    "bullseye": "Bull's eye",
    "ns": "N-S score",
    "map": "mAP",
    "precision": "Precision",
}
CLUSTERING_MEASURES = {
    "acc_avg": "Mean accuracy",
    "acc_max": "Best accuracy",
    "nmi": "NMI",
    "ari": "ARI",
}
MEASURE_TITLES = RETRIEVAL_MEASURES | CLUSTERING_MEASURES


def method_named(name: str) -> Method | Projection:
    try:
        return METHODS.get(name) or registry.method_named(name)
    except InputError:
        known = f"{', '.join(METHODS)}, or package.module:name"
        raise InputError(f"unknown method {name!r}; use one of: {known}") from None
