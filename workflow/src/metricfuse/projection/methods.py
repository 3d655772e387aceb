"""The workflow's projection methods. Each returns the embedding on which k-means runs."""

from typing import Any

import numpy as np

from metricfuse.projection.adaam import AdaAM
from metricfuse.projection.lpp import LocalityPreservingProjection


def adaam(features: Any, n_clusters: int, *, seed: int, **settings: Any) -> np.ndarray:
    """Project with `AdaAM`, whose keyword arguments are the settings."""
    return AdaAM(n_clusters, random_state=seed, **settings).fit_transform(features)


def knn(features: Any, n_clusters: int, *, seed: int, **settings: Any) -> np.ndarray:
    """The slides' k-NN baseline: LPP on the heat kernel, to as many dimensions as clusters."""
    settings.setdefault("n_neighbors", max(1, round(np.log2(features.shape[0] / n_clusters))))
    return LocalityPreservingProjection(n_clusters, **settings).fit_transform(features)
