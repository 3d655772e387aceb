"""Baselines of the workflow that start from the views' features, not their distances."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize, scale

from metricfuse._core.arrays import dense
from metricfuse.distances.pairwise import pairwise_distances
from metricfuse.fusion.crdp.method import mean_similarity
from metricfuse.fusion.partial import PartialView
from metricfuse.fusion.snf import snf


def concat(partial_views: Sequence[PartialView], n_samples: int) -> dict[str, np.ndarray]:
    """Euclidean distances on all features side by side, ranked as they are and as a graph.

    Views meant for the cosine get rows of unit length, and a missing row is its view's mean.
    """
    tables = []
    for partial in partial_views:
        matrix = dense(partial.view.matrix)
        matrix = normalize(matrix) if partial.view.metric == "cosine" else matrix
        table = np.tile(matrix.mean(axis=0), (n_samples, 1))
        table[partial.rows] = matrix
        tables.append(table)
    distances = pairwise_distances(np.hstack(tables))
    return {"distances": distances, **mean_similarity([distances], "precomputed")}


def snfpy(views: Sequence[Any], metric: Sequence[str]) -> dict[str, np.ndarray]:
    """What snfpy does by default with raw features, on our implementation of its rule."""
    return snf([scale(dense(view)) for view in views], "sqeuclidean", rule="identity")
