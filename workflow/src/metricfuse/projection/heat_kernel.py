"""The k-NN heat kernel."""

from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse

from metricfuse.parallel import blocks
from metricfuse.projection.kernels import update_neighbors

_TILE = 1024


def heat_kernel(points: np.ndarray, n_neighbors: int) -> sparse.csr_array:
    """exp(-d² / 2t²) where either point is among the other's nearest, t being the mean distance.

    The search is exact, and ties go to the earlier point.
    """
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
    width = total / (n * (n - 1) / 2)
    weights = np.exp(-nearest.ravel() / (2 * width**2))
    row_starts = n_neighbors * np.arange(n + 1)
    graph = sparse.csr_array((weights, neighbors.ravel(), row_starts), shape=(n, n))
    return graph.maximum(graph.T)
