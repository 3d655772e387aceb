"""The exact nearest neighbours of points of unit size, and the heat kernel on them."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse

from metricfuse._core.parallel import blocks
from metricfuse.projection.kernels import update_neighbors

_TILE = 1024


@dataclass(frozen=True)
class Neighbors:
    indices: np.ndarray  # n x k, nearest first, without the point itself
    squared_distances: np.ndarray
    mean_distance: float  # over all pairs of points

    def heat(self, squared_distances: np.ndarray) -> np.ndarray:
        """exp(-d² / 2t²), t being the mean distance."""
        return np.exp(-squared_distances / (2 * self.mean_distance**2))

    def with_self(self) -> np.ndarray:
        """`indices`, after a column that holds each point itself."""
        return np.column_stack([np.arange(len(self.indices)), self.indices])


def nearest_neighbors(points: np.ndarray, n_neighbors: int) -> Neighbors:
    """Ties go to the earlier point."""
    n = len(points)
    squared_lengths = np.einsum("ij,ij->i", points, points)
    nearest = np.full((n, n_neighbors), np.inf)
    neighbors = np.zeros((n, n_neighbors), np.intp)
    total = 0.0
    for rows, columns in combinations_with_replacement(blocks(n, _TILE), 2):
        products = points[rows] @ points[columns].T
        total += update_neighbors(
            products, rows.start, columns.start, squared_lengths, nearest, neighbors
        )
    return Neighbors(neighbors, nearest, total / (n * (n - 1) / 2))


def directed_graph(indices: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    """Row i has `weights[i]` in the columns `indices[i]`. A weight of zero is no edge."""
    n, per_row = indices.shape
    row_starts = per_row * np.arange(n + 1)
    graph = sparse.csr_array((weights.flatten(), indices.flatten(), row_starts), shape=(n, n))
    graph.eliminate_zeros()
    return graph


def undirected_graph(indices: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    """Join two points if either lists the other."""
    graph = directed_graph(indices, weights)
    return graph.maximum(graph.T)


def heat_kernel(points: np.ndarray, n_neighbors: int) -> sparse.csr_array:
    """The heat between two points, where either is among the other's nearest."""
    neighbors = nearest_neighbors(points, n_neighbors)
    return undirected_graph(neighbors.indices, neighbors.heat(neighbors.squared_distances))
