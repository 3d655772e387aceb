"""The method `auto` for the workflow, which fuses and clusters in separate jobs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from metricfuse.auto.clusters import find_clusters
from metricfuse.fusion.auto.method import Fusion, fuse_views
from metricfuse.fusion.auto.weights import Verdict
from metricfuse.fusion.partial import PartialView


def auto(
    partial_views: Sequence[PartialView], n_samples: int, *, seed: int, **settings: Any
) -> dict[str, Any]:
    fusion = fuse_views(partial_views, n_samples, seed=seed, **settings)
    return {
        "affinity": fusion.affinity,
        "weights": fusion.verdict.weights,
        "agreement": fusion.verdict.agreement,
        "discordant": np.array(fusion.verdict.discordant, int),
        "n_neighbors": fusion.n_neighbors,
        "evidence": fusion.evidence,
        "order": fusion.order,
    }


def auto_clusters(stored: Mapping[str, Any], n_clusters: int, seed: int) -> np.ndarray:
    """The clusters that `MetricFusion` gives, from the arrays that `auto` returned."""
    verdict = Verdict(stored["weights"], stored["agreement"], stored["discordant"].tolist())
    size = int(stored["n_neighbors"])
    fusion = Fusion(stored["affinity"], verdict, size, stored["evidence"], stored["order"])
    return find_clusters(fusion, n_clusters, n_resamples=0, seed=seed).labels
