"""Distances that are sums over features: Lp and chi-squared."""

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix
from metricfuse.distances import kernels
from metricfuse.distances.registry import BlockFunction

_MAX_FOR_CENTRE = 12_000


def chi_squared_blocks(x: Matrix, y: Matrix) -> BlockFunction:
    return sum_blocks(x, y, kernels.CHI_SQUARED)


def sum_blocks(x: Matrix, y: Matrix, power: float) -> BlockFunction:
    if sparse.issparse(x) or sparse.issparse(y):
        return _sparse_blocks(sparse.csr_array(x), sparse.csr_array(y), power)
    if power == 2:
        return _euclidean_blocks(x, y)

    def block_of(rows: slice, column: int) -> np.ndarray:
        block = np.empty((rows.stop - rows.start, len(y) - column))
        kernels.dense_block(x[rows], y[column:], power, block)
        return block

    return block_of


def _euclidean_blocks(x: np.ndarray, y: np.ndarray) -> BlockFunction:
    # Centring keeps an offset from swamping the differences. Unlike the mean, the median
    # leaves whole numbers exact, so that equal distances stay equal.
    centre = np.median(y[:: 1 + len(y) // _MAX_FOR_CENTRE], axis=0)
    x, y = (x - centre,) * 2 if x is y else (x - centre, y - centre)
    x_squares, y_squares = np.einsum("ij,ij->i", x, x), np.einsum("ij,ij->i", y, y)

    def block_of(rows: slice, column: int) -> np.ndarray:
        block = x[rows] @ y[column:].T
        kernels.euclidean_from_products(
            x[rows], y[column:], x_squares[rows], y_squares[column:], block
        )
        return block

    return block_of


def _sparse_blocks(x: Matrix, y: Matrix, power: float) -> BlockFunction:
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
