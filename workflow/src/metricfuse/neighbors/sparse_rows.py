"""Neighbour lists, and the sparse matrices that they stand for.

A set of lists is an int32 array with one row a sample: positions, best first, padded with -1.
"""

import numpy as np
from scipy import sparse

from metricfuse._core.parallel import blocks, thread_map
from metricfuse.neighbors import sparse_kernels as kernels

# Each block clears a buffer of n numbers, so blocks must grow with n.
_MOST_BLOCKS = 256


def as_sparse(lists: np.ndarray, values: np.ndarray, n_columns: int = 0) -> sparse.csr_array:
    """The positive `values`, one for each place or each rank, at the listed columns."""
    values = np.broadcast_to(values.astype(np.float32, copy=False), lists.shape)
    kept = (lists >= 0) & (values > 0)
    starts = np.concatenate([[0], np.count_nonzero(kept, axis=1).cumsum()])
    starts = starts.astype(np.int32 if starts[-1] < 2**31 else np.int64)
    shape = (len(lists), n_columns or len(lists))
    # Copying is far quicker than selecting, and most lists are full.
    data, columns = (x.flatten() if starts[-1] == x.size else x[kept] for x in (values, lists))
    return sparse.csr_array((data, columns, starts), shape=shape)


def largest_products(
    left: sparse.csr_array, right: sparse.csr_array, count: int, diagonal: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's largest entries in left @ right, in no order.

    `diagonal` is added to the diagonal first, and -inf leaves it out.
    """
    n, n_columns = left.shape[0], right.shape[1]
    shape = (n, min(count, n_columns))
    positions, values = np.full(shape, -1, np.int32), np.zeros(shape, np.float32)
    parts = [(m.indptr, m.indices, m.data.astype(np.float32, copy=False)) for m in (left, right)]
    thread_map(
        lambda rows: kernels.largest_products(
            *parts, n_columns, rows.start, float(diagonal), positions[rows], values[rows]
        ),
        row_blocks(n),
    )
    return positions, values


def largest_entries(matrix: sparse.csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's largest entries, best first."""
    identity = sparse.eye_array(matrix.shape[1], dtype=np.float32, format="csr")
    return best_first(*largest_products(matrix, identity, count))


def best_first(positions: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sort each row of both arrays by falling value, in place."""
    thread_map(
        lambda rows: kernels.sort_rows(positions[rows], values[rows]), row_blocks(len(positions))
    )
    return positions, values


def row_blocks(n: int) -> list[slice]:
    return blocks(n, max(512, n // _MOST_BLOCKS))


def rows_summing_to_one(matrix: sparse.csr_array) -> sparse.csr_array:
    """Scale the rows in place. An empty row stays empty."""
    return divided(matrix, matrix.sum(axis=1))


def divided(matrix: sparse.csr_array, divisors: np.ndarray) -> sparse.csr_array:
    """Divide each row by its own number, in place."""

    def divide(rows: slice) -> None:
        starts = matrix.indptr[rows.start : rows.stop + 1]
        matrix.data[starts[0] : starts[-1]] /= np.repeat(divisors[rows], np.diff(starts))

    thread_map(divide, row_blocks(len(divisors)))
    return matrix
