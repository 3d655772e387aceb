"""Work on the rows of sparse matrices: their largest entries, also of a product, and sums."""

from collections.abc import Sequence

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
    """The columns and values of each row's largest entries in left @ right, best first.

    Ties go to the first column. `diagonal` is added to the diagonal first, and -inf leaves it out.
    With `own_first`, it takes the first place whatever its size. `left` may hold only the rows from
    `first_row` on, and either matrix may hold an entry in several parts.
    """
    n, n_columns = left.shape[0], right.shape[1]
    shape = (n, min(count, n_columns))
    positions, values = np.empty(shape, np.int32), np.empty(shape, np.float32)
    (starts, *entries), whole = _parts(left), _parts(right)

    def fill(rows: slice) -> None:
        keys = np.empty((rows.stop - rows.start, shape[1]), np.int64)
        part = (starts[rows.start : rows.stop + 1], *entries)
        settings = (n_columns, first_row + rows.start, float(diagonal), own_first)
        kernels.largest_products(part, whole, *settings, keys)
        keys[:, int(own_first) :].sort(axis=1)
        positions[rows] = keys
        np.subtract(kernels.TOP_BITS, keys >> 32, out=values[rows].view(np.int32), casting="unsafe")

    thread_map(fill, blocks(n, _block_size(max(n, n_columns))))
    return positions, values


def _parts(matrix: sparse.csr_array) -> kernels.Csr:
    """In fixed types, so that the kernel is compiled once."""
    columns = matrix.indices.astype(np.int32, copy=False)
    return matrix.indptr.astype(np.int64), columns, matrix.data.astype(np.float32, copy=False)


def largest_entries(
    matrix: sparse.csr_array, count: int, diagonal: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's largest entries, best first."""
    return largest_sums([matrix], [1], count, diagonal)


def largest_sums(
    matrices: Sequence[sparse.csr_array], factors: Sequence[float], count: int, diagonal: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The `largest_entries` of a weighted sum of matrices."""
    n = matrices[0].shape[0]
    stacked = sparse.vstack(matrices, format="csr") if len(matrices) > 1 else matrices[0]
    rows = np.arange(n, dtype=np.int32)[:, None] + n * np.arange(len(matrices), dtype=np.int32)
    picks = fixed_width(rows, np.tile(np.array(factors, np.float32), (n, 1)), stacked.shape[0])
    return largest_products(picks, stacked, count, diagonal)


def summed_products(first: sparse.csr_array, second: sparse.csr_array) -> float:
    """(first * second).sum()"""
    row_buffer = np.zeros(first.shape[1], np.float32)
    return kernels.summed_products(_parts(first), _parts(second), row_buffer)


def returned_ranks(lists: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each entry of some rows, where its sample lists that row; or else the lists' length."""
    ranks = np.empty((len(rows), lists.shape[1]), np.int32)
    thread_map(
        lambda part: kernels.returned_ranks(lists, rows[part], ranks[part]), row_blocks(len(rows))
    )
    return ranks


def row_range(matrix: sparse.csr_array, rows: slice) -> sparse.csr_array:
    """matrix[rows] in the same memory. SciPy's constructor would copy a part of an array."""
    starts = matrix.indptr[rows.start : rows.stop + 1]
    entries = slice(starts[0], starts[-1])
    part = sparse.csr_array((len(starts) - 1, matrix.shape[1]), dtype=matrix.dtype)
    part.data, part.indices = matrix.data[entries], matrix.indices[entries]
    part.indptr = starts - starts[0]
    return part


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
