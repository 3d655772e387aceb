"""A graph that the user supplies in place of the heat kernel."""

from typing import Any

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix, as_matrix, refuse_entries, refuse_non_finite
from metricfuse._core.errors import InputError, naming
from metricfuse.projection.heat_kernel import heat_kernel, undirected_graph
from metricfuse.projection.span import Span


def neighbor_graph(span: Span, n_neighbors: int, affinity: Any) -> sparse.csr_array:
    """The strongest edges of `affinity`, or else the heat kernel, in the span's order."""
    if affinity is None:
        return heat_kernel(span.points, n_neighbors)
    with naming("affinity"):
        return _strongest_edges(_checked(affinity, len(span.order)), span.order, n_neighbors)


def _strongest_edges(matrix: Matrix, order: np.ndarray, n_neighbors: int) -> sparse.csr_array:
    """Leaves out the diagonal, where cross diffusion piles weight that says nothing of others."""
    places = np.argsort(order)
    indices = np.zeros((len(order), n_neighbors), np.intp)
    weights = np.zeros(indices.shape)
    for place, sample in enumerate(order):
        columns, values = _contenders(matrix, sample, n_neighbors + 1)
        ranked = np.lexsort((places[columns], -values))
        best = ranked[columns[ranked] != sample][:n_neighbors]
        indices[place, : len(best)] = places[columns[best]]
        weights[place, : len(best)] = values[best]
    if not weights.any():
        raise InputError("every entry off the diagonal is zero")
    return undirected_graph(indices, weights / weights.max())


def _contenders(matrix: Matrix, row: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Columns and values that include a row's `count` largest positive entries."""
    if sparse.issparse(matrix):
        stored = slice(*matrix.indptr[row : row + 2])
        return matrix.indices[stored], matrix.data[stored]
    values = matrix[row]
    columns = np.flatnonzero((values >= np.partition(values, -count)[-count]) & (values > 0))
    return columns, values[columns]


def _checked(affinity: Any, n_samples: int) -> Matrix:
    matrix = as_matrix(affinity)
    if matrix.shape != (n_samples, n_samples):
        raise InputError(
            f"expected a row and a column for each of {n_samples} samples, got shape {matrix.shape}"
        )
    if sparse.issparse(matrix) and not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    refuse_non_finite(matrix)
    refuse_entries(matrix, lambda x: x < 0, "a similarity cannot be negative")
    return matrix
