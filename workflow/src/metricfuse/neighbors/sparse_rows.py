"""Work on the rows of sparse matrices: their largest entries, also of a product, and sums."""

import numpy as np
from scipy import sparse

from metricfuse._core.parallel import blocks, thread_map
from metricfuse.neighbors import sparse_kernels as kernels

# Each block clears a buffer of n numbers, so blocks must grow with n.
_MAX_BLOCKS = 256


def largest_products(
    left: sparse.csr_array,
    right: sparse.csr_array,
    count: int,
    diagonal: float = 0,
    *,
    own_first: bool = False,
    first_row: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's largest entries in left @ right, in no order.

    `diagonal` is added to the diagonal first, and -inf leaves it out. With `own_first`, it takes
    the first place whatever its size. `left` may hold only the rows from `first_row` on.
    """
    n, n_columns = left.shape[0], right.shape[1]
    shape = (n, min(count, n_columns))
    positions, values = np.full(shape, -1, np.int32), np.zeros(shape, np.float32)
    factors = left.data.astype(np.float32, copy=False)
    whole = (right.indptr, right.indices, right.data.astype(np.float32, copy=False))

    def fill(rows: slice) -> None:
        part = (left.indptr[rows.start : rows.stop + 1], left.indices, factors)
        settings = (n_columns, first_row + rows.start, float(diagonal), own_first)
        kernels.largest_products(part, whole, *settings, positions[rows], values[rows])

    thread_map(fill, blocks(n, _block_size(max(n, n_columns))))
    return positions, values


def largest_entries(
    matrix: sparse.csr_array, count: int, diagonal: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's largest entries, best first."""
    identity = sparse.eye_array(matrix.shape[1], dtype=np.float32, format="csr")
    return best_first(*largest_products(matrix, identity, count, diagonal))


def best_first(positions: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sort each row of both arrays by falling value, in place."""
    thread_map(
        lambda rows: kernels.sort_rows(positions[rows], values[rows]), row_blocks(len(positions))
    )
    return positions, values


def row_blocks(n: int) -> list[slice]:
    return blocks(n, _block_size(n))


def _block_size(n: int) -> int:
    return max(512, n // _MAX_BLOCKS)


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


def fixed_width(columns: np.ndarray, values: np.ndarray, n_columns: int) -> sparse.csr_array:
    """A matrix that shares both arrays, which have one row for each of its own and no padding."""
    n, width = columns.shape
    starts = np.arange(n + 1, dtype=np.int32 if n * width < 2**31 else np.int64) * width
    return sparse.csr_array((values.ravel(), columns.ravel(), starts), shape=(n, n_columns))


def transposed(matrix: sparse.csr_array, max_entries: int) -> sparse.csr_array:
    """The transpose, with only the largest entries of a row that has too many."""
    flipped = matrix.T.tocsr()
    for row in np.flatnonzero(np.diff(flipped.indptr) > max_entries):
        values = flipped.data[flipped.indptr[row] : flipped.indptr[row + 1]]
        values[np.argsort(-values, kind="stable")[max_entries:]] = 0
    flipped.eliminate_zeros()
    return flipped
