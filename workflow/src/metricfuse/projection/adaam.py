"""Adaptive affinity matrix (AdaAM): unsupervised metric learning for clustering."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.utils.validation import check_is_fitted, validate_data

from metricfuse.parallel import blocks
from metricfuse.projection.lpp import heat_kernel, smoothest_directions
from metricfuse.projection.span import principal_span


def _apply_affinity(
    embedding: np.ndarray, share: float, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    basis = np.linalg.svd(embedding, full_matrices=False)[0]
    n = len(basis)
    threshold = max(0.0, np.quantile(basis[:: max(1, n // 500)] @ basis.T, 1 - share))
    sums, degrees = np.empty_like(points), np.empty(n)
    for rows in blocks(n, 256):
        block = basis[rows] @ basis.T
        block[block < threshold] = 0
        np.fill_diagonal(block[:, rows], 0)
        sums[rows], degrees[rows] = block @ points, block.sum(axis=1)
    return sums, degrees


class AdaAM(ClusterMixin, TransformerMixin, BaseEstimator):
    """Learn a linear map together with a low-rank affinity, and cluster its image."""

    def __init__(
        self, n_clusters: int = 8, *, n_neighbors: int | None = None, random_state: Any = None
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        span = principal_span(validate_data(self, X, dtype=np.float64, ensure_min_samples=2))
        points, c = span.coordinates, self.n_clusters
        graph = heat_kernel(points, self.n_neighbors or max(1, round(np.log2(len(points) / c))))
        embedding = points[:, :c]
        for sparsity in (2.5, 5):
            sums, degrees = _apply_affinity(embedding, 1 / (sparsity * c), points)
            weight = graph.sum() / degrees.sum()
            directions = smoothest_directions(
                points, graph @ points + weight * sums, graph.sum(axis=1) + weight * degrees, c
            )
            embedding = points @ directions
        self.mean_ = span.mean
        self.components_ = directions.T @ span.axes
        self._kmeans = KMeans(c, n_init=10, random_state=self.random_state).fit(embedding)
        self.labels_ = self._kmeans.labels_
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return (validate_data(self, X, reset=False) - self.mean_) @ self.components_.T

    def predict(self, X: Any) -> np.ndarray:
        return self._kmeans.predict(self.transform(X))
