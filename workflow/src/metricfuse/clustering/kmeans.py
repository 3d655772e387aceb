"""Repeated k-means, as the AdaAM slides run it."""

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from metricfuse.errors import InputError

_RESTARTS = 10


def kmeans_rounds(embedding: np.ndarray, n_clusters: int, rounds: int, seed: int) -> np.ndarray:
    """One clustering a row, each the best of 10 runs by within-cluster sum of squares."""
    if n_clusters > len(embedding):
        raise InputError(f"{len(embedding)} samples cannot form {n_clusters} clusters")
    seeds = np.random.SeedSequence(seed).generate_state(rounds)
    # On several threads, scikit-learn adds up in an order that varies from run to run.
    with threadpool_limits(1):
        return np.array(
            [
                KMeans(n_clusters, n_init=_RESTARTS, random_state=round_seed).fit_predict(embedding)
                for round_seed in seeds
            ]
        )
