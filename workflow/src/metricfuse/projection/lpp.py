"""Locality preserving projections."""

from typing import Any, Self

import numpy as np
from scipy import linalg, sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.metrics import pairwise_distances_chunked
from sklearn.neighbors import kneighbors_graph
from sklearn.utils.validation import check_is_fitted, validate_data

from metricfuse.projection.span import principal_span


def heat_kernel(points: np.ndarray, n_neighbors: int) -> sparse.csr_array:
    """The symmetric k-NN heat kernel, as wide as the mean distance between samples."""
    n = len(points)
    width = sum(chunk.sum() for chunk in pairwise_distances_chunked(points)) / (n * (n - 1))
    graph = sparse.csr_array(kneighbors_graph(points, min(n_neighbors, n - 1), mode="distance"))
    graph.data = np.exp(-0.5 * (graph.data / width) ** 2)
    return graph.maximum(graph.T)


def smoothest_directions(
    points: np.ndarray, neighbor_sums: np.ndarray, degrees: np.ndarray, count: int
) -> np.ndarray:
    """Solve LPP's generalised eigenproblem, given the graph's product with the points."""
    _, vectors = linalg.eigh(points.T @ neighbor_sums, (points.T * degrees) @ points)
    return vectors[:, ::-1][:, :count]


class LocalityPreservingProjection(TransformerMixin, BaseEstimator):
    """The linear map that keeps nearest neighbours closest."""

    def __init__(self, n_components: int = 2, *, n_neighbors: int = 5) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors

    def fit(self, X: Any, y: Any = None) -> Self:
        span = principal_span(validate_data(self, X, dtype=np.float64, ensure_min_samples=2))
        points = span.coordinates
        graph = heat_kernel(points, self.n_neighbors)
        directions = smoothest_directions(
            points, graph @ points, graph.sum(axis=1), self.n_components
        )
        self.mean_ = span.mean
        self.components_ = (directions / np.linalg.norm(directions, axis=0)).T @ span.axes
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return (validate_data(self, X, reset=False) - self.mean_) @ self.components_.T
