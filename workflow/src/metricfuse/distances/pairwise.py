"""Distance matrices between feature vectors, dense or sparse."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from metricfuse._core.arrays import Matrix, as_matrix, refuse_entries, refuse_non_finite
from metricfuse._core.errors import InputError
from metricfuse._core.memory import require_memory
from metricfuse._core.parallel import blocks, thread_map
from metricfuse.distances import kernels
from metricfuse.distances.metrics import lp_exponent

_ROWS_PER_BLOCK = 64
_MOST_FOR_CENTRE = 12_000

# Given some rows and a first column, returns their distances from that column on.
_BlockFunction = Callable[[slice, int], np.ndarray]


def pairwise_distances(first: Any, second: Any = None, *, metric: str = "euclidean") -> np.ndarray:
    """The float64 distances from each row of `first` to each row of `second`.

    Parameters
    ----------
    first : array, sparse matrix or DataFrame of shape (n_first, n_features)
    second : the same, of shape (n_second, n_features), optional
        Without it, the result is the exactly symmetric matrix of `first`, zero on the diagonal.
    metric : str, default="euclidean"
        "euclidean", "manhattan", "cosine", "chi2", or "l<p>" such as "l0.5".
    """
    lp_exponent(metric)
    symmetric = second is None
    x = checked_features(first, metric)
    y = x if symmetric else checked_features(second, metric)
    if x.shape[1] != y.shape[1]:
        raise InputError(f"the two sets have {x.shape[1]} and {y.shape[1]} features")
    shape = (x.shape[0], y.shape[0])
    require_memory(8 * shape[0] * shape[1], f"a {shape[0]:,} x {shape[1]:,} distance matrix")

    block_of = _block_function(x, y, metric)
    distances = np.empty(shape)

    def fill(rows: slice) -> None:
        column = rows.start if symmetric else 0
        block = block_of(rows, column)
        if symmetric:
            _mirror_corner(block)
            distances[column:, rows] = block.T
        distances[rows, column:] = block

    with threadpool_limits(1, "blas"):
        thread_map(fill, blocks(shape[0], _ROWS_PER_BLOCK))
    return distances


class DistanceRows:
    """`pairwise_distances(features)` in half the memory. A slice gives a copy of those rows."""

    def __init__(self, features: Any, metric: str, *, squared: bool = False) -> None:
        x = checked_features(features, metric)
        self._n = n = x.shape[0]
        block_of = _block_function(x, x, metric)
        row_blocks = blocks(n, _ROWS_PER_BLOCK)
        # Each block of rows is kept from its first row's column on.
        widths = n - np.arange(n) // _ROWS_PER_BLOCK * _ROWS_PER_BLOCK
        self._row_starts = np.concatenate([[0], np.cumsum(widths)])
        require_memory(8 * self._row_starts[-1], f"a {n:,} x {n:,} distance matrix")
        self._upper = np.empty(self._row_starts[-1])

        def fill(rows: slice) -> None:
            block = block_of(rows, rows.start)
            _mirror_corner(block)
            if squared:
                np.square(block, out=block)
            self._upper[self._row_starts[rows.start] : self._row_starts[rows.stop]] = block.ravel()

        with threadpool_limits(1, "blas"):
            thread_map(fill, row_blocks)

    def __len__(self) -> int:
        return self._n

    def __getitem__(self, rows: slice) -> np.ndarray:
        start, stop, _ = rows.indices(self._n)
        block = np.empty((stop - start, self._n))
        kernels.symmetric_rows(self._upper, self._row_starts[1:], start, block)
        return block


def checked_features(
    data: Any,
    metric: str,
    sample_names: Sequence[Any] | None = None,
    feature_names: Sequence[Any] | None = None,
) -> Matrix:
    """`data` as a float64 matrix on which `metric` is defined."""
    matrix = as_matrix(data)
    if sparse.issparse(matrix):
        matrix = matrix.astype(np.float64, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    refuse_non_finite(matrix, sample_names, feature_names)
    if metric == "chi2":
        reason = "chi2 compares histograms, which cannot be negative"
        refuse_entries(matrix, lambda x: x < 0, reason, sample_names, feature_names)
    return matrix.astype(np.float64, copy=False)


def _block_function(x: Matrix, y: Matrix, metric: str) -> _BlockFunction:
    if metric == "cosine":
        return _cosine_blocks(x, y)
    return _sum_blocks(x, y, lp_exponent(metric) or kernels.CHI_SQUARED)


def _mirror_corner(block: np.ndarray) -> None:
    """Make the square at the left of a block exactly symmetric, with a zero diagonal."""
    corner = np.triu(block[:, : len(block)], 1)
    block[:, : len(block)] = corner + corner.T


def _sum_blocks(x: Matrix, y: Matrix, power: float) -> _BlockFunction:
    if sparse.issparse(x) or sparse.issparse(y):
        return _sparse_blocks(sparse.csr_array(x), sparse.csr_array(y), power)
    if power == 2:
        return _euclidean_blocks(x, y)

    def block_of(rows: slice, column: int) -> np.ndarray:
        block = np.empty((rows.stop - rows.start, len(y) - column))
        kernels.dense_block(x[rows], y[column:], power, block)
        return block

    return block_of


def _euclidean_blocks(x: np.ndarray, y: np.ndarray) -> _BlockFunction:
    # Centring keeps an offset from swamping the differences. Unlike the mean, the median
    # leaves whole numbers exact, so that equal distances stay equal.
    centre = np.median(y[:: 1 + len(y) // _MOST_FOR_CENTRE], axis=0)
    x, y = (x - centre,) * 2 if x is y else (x - centre, y - centre)
    x_squares, y_squares = np.einsum("ij,ij->i", x, x), np.einsum("ij,ij->i", y, y)

    def block_of(rows: slice, column: int) -> np.ndarray:
        block = x[rows] @ y[column:].T
        kernels.euclidean_from_products(
            x[rows], y[column:], x_squares[rows], y_squares[column:], block
        )
        return block

    return block_of


def _sparse_blocks(x: Matrix, y: Matrix, power: float) -> _BlockFunction:
    matrices = [(m.indptr, m.indices, m.data) for m in (x, y, y.tocsc())]
    with np.errstate(over="ignore"):  # The kernel redoes a pair whose sum is not finite.
        sums = [
            (m / 2 if power == kernels.CHI_SQUARED else abs(m).power(power)).sum(axis=1)
            for m in (x, y)
        ]

    def block_of(rows: slice, column: int) -> np.ndarray:
        block = np.empty((rows.stop - rows.start, y.shape[0] - column))
        kernels.sparse_block(*matrices, *sums, power, rows.start, column, block)
        return block

    return block_of


def _cosine_blocks(x: Matrix, y: Matrix) -> _BlockFunction:
    """1 - cos is half the squared distance between unit vectors, and more accurate that way."""
    x_unit, x_is_zero = _unit_rows(x)
    y_unit, y_is_zero = (x_unit, x_is_zero) if y is x else _unit_rows(y)
    chords_of = _sum_blocks(x_unit, y_unit, 2.0)

    def block_of(rows: slice, column: int) -> np.ndarray:
        block = chords_of(rows, column) ** 2 / 2
        # An all-zero row has no direction: it counts as orthogonal to every row but its like.
        block[x_is_zero[rows, None] != y_is_zero[column:]] = 1
        return block

    return block_of


def _unit_rows(matrix: Matrix) -> tuple[Matrix, np.ndarray]:
    lengths = np.sqrt((matrix * matrix).sum(axis=1))
    is_zero = lengths == 0
    lengths[is_zero] = 1
    if not sparse.issparse(matrix):
        return matrix / lengths[:, None], is_zero
    unit = matrix.copy()
    unit.data /= np.repeat(lengths, np.diff(unit.indptr))
    return unit, is_zero
