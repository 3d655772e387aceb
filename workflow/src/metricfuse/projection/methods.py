"""The workflow's projection methods. Each returns the n x c embedding on which k-means runs."""

from typing import Any

import numpy as np

from metricfuse.errors import InputError
from metricfuse.projection.adaam import AdaAM
from metricfuse.projection.base import LinearProjection
from metricfuse.projection.lpp import LocalityPreservingProjection


def adaam(features: Any, n_clusters: int, *, seed: int, **settings: Any) -> np.ndarray:
    """Project with `AdaAM`, whose keyword arguments are the settings."""
    return _embed(AdaAM(n_clusters, random_state=seed), features, settings)


def knn(features: Any, n_clusters: int, *, seed: int, **settings: Any) -> np.ndarray:
    """The slides' k-NN baseline: LPP on the heat kernel. Nothing in it needs the seed."""
    n_samples = np.shape(features)[0]
    if n_clusters > n_samples:
        raise InputError(f"n_clusters={n_clusters} is more than the {n_samples} samples")
    return _embed(LocalityPreservingProjection(n_clusters), features, settings)


def _embed(estimator: LinearProjection, features: Any, settings: dict[str, Any]) -> np.ndarray:
    known = estimator.get_params().keys() - {"n_clusters", "n_components", "random_state"}
    if unknown := settings.keys() - known:
        raise InputError(
            f"{type(estimator).__name__} has no setting {', '.join(sorted(unknown))}; "
            f"it takes {', '.join(sorted(known))}"
        )
    return np.asarray(estimator.set_params(**settings).fit_transform(features))
