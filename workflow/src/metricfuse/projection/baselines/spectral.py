"""scikit-learn's spectral clustering."""

from typing import Any

import numpy as np
from sklearn.cluster import SpectralClustering

from metricfuse._core.errors import InputError
from metricfuse.projection.baselines.problem import checked_problem


def spectral(
    features: Any, n_clusters: int, *, seed: int, n_neighbors: int | None = None
) -> np.ndarray:
    """The cluster of each sample, from the unweighted graph of nearest neighbours."""
    problem = checked_problem(features, n_clusters, n_neighbors)
    if n_clusters == len(problem.samples):
        raise InputError(f"spectral clustering needs more samples than n_clusters={n_clusters}")
    model = SpectralClustering(
        n_clusters,
        affinity="nearest_neighbors",
        n_neighbors=problem.n_neighbors + 1,  # It counts the sample itself.
        random_state=seed,
    )
    return problem.in_input_order(model.fit_predict(problem.span.points))
