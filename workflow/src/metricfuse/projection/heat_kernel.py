"""The exact nearest neighbours of points of unit size, and the heat kernel on them."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse

from metricfuse._core.parallel import blocks
from metricfuse._core.sharing import shared
from metricfuse.neighbors.top_k import top_k
from metricfuse.projection.kernels import squares_in_place

_TILE = 512
# Finding so many costs little more than finding a few, and serves a whole sweep.
_SEARCHED = 24
# Rounding must not decide between squared distances this close, on points of unit size.
_TIED = 1e-12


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
    found = _nearest(points, max(n_neighbors, min(_SEARCHED, len(points) - 1)))
    indices, squares = (x[:, :n_neighbors].copy() for x in (found.indices, found.squared_distances))
    return Neighbors(indices, squares, found.mean_distance)


@shared()
def _nearest(points: np.ndarray, n_neighbors: int) -> Neighbors:
    n = len(points)
    squared_lengths = np.einsum("ij,ij->i", points, points)
    nearest = np.full((n, n_neighbors), np.inf)
    neighbors = np.zeros((n, n_neighbors), np.intp)

    def merge(rows: slice, columns: slice, squares: np.ndarray) -> None:
        offered = np.hstack([nearest[rows], squares])
        best = top_k(np.rint(offered / _TIED), n_neighbors)
        kept = np.take_along_axis(neighbors[rows], best.clip(max=n_neighbors - 1), axis=1)
        neighbors[rows] = np.where(best < n_neighbors, kept, best - n_neighbors + columns.start)
        nearest[rows] = np.take_along_axis(offered, best, axis=1)

    total = 0.0
    # A tile above the diagonal serves both its rows and its columns.
    for rows, columns in combinations_with_replacement(blocks(n, _TILE), 2):
        squares = points[rows] @ points[columns].T
        total += squares_in_place(
            squares, squared_lengths[rows], squared_lengths[columns], _TIED
        ) / (1 + (rows == columns))
        if rows == columns:
            np.fill_diagonal(squares, np.inf)
        else:
            merge(columns, rows, np.ascontiguousarray(squares.T))
        merge(rows, columns, squares)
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
