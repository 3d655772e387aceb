"""The best entries of each row of a matrix. Every ranking in the library comes from here."""

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix
from metricfuse._core.parallel import blocks, thread_map
from metricfuse._core.simd import kernel
from metricfuse.data.graph import NeighborGraph
from metricfuse.neighbors.sparse_rows import largest_entries

_MAX_CLASSES = 512
_ROWS_PER_BLOCK = 256


def top_k(
    block: np.ndarray, count: int, *, largest: bool = False, first_row: int | None = None
) -> np.ndarray:
    """The columns of each row's best entries, best first. Ties go to the first.

    With `first_row`, the block holds rows of a square matrix, whose diagonal is passed over.
    """
    columns = np.empty((len(block), min(count, block.shape[1] - (first_row is not None))), np.int32)
    start = -len(block) if first_row is None else first_row
    sign = block.dtype.type(-1 if largest else 1)
    thread_map(
        lambda rows: _top_k(block[rows], sign, start + rows.start, columns[rows]),
        blocks(len(block), _ROWS_PER_BLOCK),
    )
    return columns


def most_similar(matrix: Matrix, count: int, *, square: bool = True) -> NeighborGraph:
    """The largest positive entries of each row, dense or sparse. Ties go to the first.

    In a `square` matrix, a sample is not its own neighbour.
    """
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(matrix)
        count = min(count, matrix.shape[1] - square)
        positions, values = largest_entries(matrix, count, -np.inf if square else 0)
    else:
        positions = top_k(matrix, count, largest=True, first_row=0 if square else None)
        values = np.take_along_axis(matrix, positions, axis=1).astype(np.float32)
    positions[values <= 0] = -1
    return NeighborGraph(positions, np.maximum(values, 0, out=values))


@kernel
def _top_k(block: np.ndarray, sign: float, start: int, columns: np.ndarray) -> None:
    values = np.empty(columns.shape[1])
    for row in range(len(block)):
        smallest_others(sign * block[row], start + row, values, columns[row])


@kernel
def _upper_bound(row: np.ndarray, count: int) -> float:
    """A value that at least `count` entries do not exceed, and seldom many more.

    Columns are dealt into classes, whose minima take only vector instructions to find and rank.
    """
    n_classes = 32 * (count // 12 + 1)
    if n_classes > min(len(row) // 2, _MAX_CLASSES):
        return np.inf
    minima = np.empty(n_classes, row.dtype)
    for c in range(n_classes):
        minima[c] = row[c]
    for first in range(n_classes, len(row) - n_classes + 1, n_classes):
        for c in range(n_classes):
            minima[c] = min(minima[c], row[np.uintp(first + c)])
    bound = np.inf
    for candidate in minima:
        rank = 0
        for c in range(n_classes):
            rank += minima[c] <= candidate
        bound = min(bound, candidate if rank >= count else np.inf)
    return bound


@kernel
def smallest_others(row: np.ndarray, own: int, values: np.ndarray, columns: np.ndarray) -> None:
    """Fill `values` and `columns` with the smallest entries but `own`, if that is a column.

    Ties go to the first.
    """
    size = len(values)
    if size == 0:
        return
    bound = _upper_bound(row, size + 1)
    # One flag a byte, so that eight columns without a candidate are skipped at once.
    words = np.zeros(-(-len(row) // 8), np.uint64)
    is_candidate = words.view(np.uint8)
    for j in range(len(row)):
        is_candidate[j] = row[j] <= bound
    if own >= 0:
        is_candidate[own] = 0
    found = 0
    for word in range(len(words)):
        if words[word] == 0:
            continue
        for j in range(8 * word, 8 * word + 8):
            if is_candidate[j] and (found < size or row[j] < values[size - 1]):
                slot = min(found, size - 1)
                while slot > 0 and values[slot - 1] > row[j]:
                    values[slot], columns[slot] = values[slot - 1], columns[slot - 1]
                    slot -= 1
                values[slot], columns[slot] = row[j], j
                found += 1
