"""Cluster a fusion: by the method's own step if it has one, and else by its neighbour lists."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from metricfuse.auto.clusters import MANY_SAMPLES, RESAMPLES, find_clusters
from metricfuse.cluster.neighbor_graph import Clustering, cluster_neighbors, count_pieces
from metricfuse.cluster.partition import by_size
from metricfuse.fusion.partial import PartialView
from metricfuse.own import geometry
from metricfuse.own.methods import Fused
from metricfuse.own.neighbors import Neighbors

# Cuts through a single cloud reach about 0.7.
STABLE = 0.8


def cluster_fusion(
    fused: Fused,
    neighbors: Neighbors,
    views: Sequence[PartialView],
    twins: np.ndarray,
    n_clusters: int | None,
    seed: int,
    *,
    suggest: bool = True,
) -> Clustering:
    """Samples with the same number in `twins` are identical, and are never parted."""
    lists = neighbors.positions, neighbors.scores
    n_pieces = count_pieces(*lists) if fused.auto else 0  # `cluster_neighbors` counts its own.
    # A graph cannot say which of its pieces belong together; only the views' distances can.
    if fused.auto is None or (n_clusters and n_pieces > n_clusters):
        apart = partial(geometry.separation, views)
        return cluster_neighbors(*lists, n_clusters, seed, apart, twins=twins, suggest=suggest)

    # Each subsample costs as much as the clustering itself.
    n_resamples = suggest * (RESAMPLES if len(twins) <= MANY_SAMPLES else 1)
    found = find_clusters(
        fused.auto, n_clusters, n_resamples=n_resamples, seed=seed, suggest=suggest
    )
    first_twin = np.unique(twins, return_index=True)[1]
    return Clustering(
        by_size(found.labels[first_twin[twins]]),
        found.gaps,
        suggested=found.suggested,
        is_clear=found.suggested_stability >= STABLE,
        n_pieces=n_pieces,
        stability=found.stability if suggest else None,
    )
