"""Numba kernels that sum sparse rows in a dense buffer, and keep the largest entries.

A buffer is a pair: a sum for each column, and the columns seen so far.
"""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np

from metricfuse.simd import flush_denormals, kernel, restore_denormals

Buffer = tuple[np.ndarray, np.ndarray]

# Keeps a sum from staying at zero, which marks a column as unseen.
_TRACE = np.float32(2e-38)
# The bits of a positive float32 above this place cut each power of 2 into 16 bins.
_BIN_SHIFT = 19


def listed(items: Sequence[Any]) -> Any:
    """A list that a kernel can take. A tuple would be compiled again for each length."""
    result = _list_of(items[0])
    for item in items[1:]:
        _append(result, item)
    return result


# Numba caches these two, but not the methods of its own lists.
@kernel
def _list_of(item: Any) -> Any:
    result = numba.typed.List()
    result.append(item)
    return result


@kernel
def _append(items: Any, item: Any) -> None:
    items.append(item)


@kernel
def _buffer(n: int) -> Buffer:
    return np.zeros(n, np.float32), np.empty(n + 1, np.uint32)


@numba.njit(inline="always")
def _add_row(
    buffer: Buffer, count: int, factor: float, columns: np.ndarray, values: np.ndarray, row: int
) -> int:
    sums, seen = buffer
    for slot in range(columns.shape[1]):
        if columns[row, slot] < 0:
            break
        column = np.uint32(columns[row, slot])
        seen[np.uintp(count)] = column
        count += sums[column] == 0
        sums[column] += factor * values[row, slot] + _TRACE
    return count


@kernel
def _kth_largest(keys: np.ndarray, k: int, tallies: np.ndarray, close: np.ndarray) -> float:
    """Of float32 keys of zero or more. Counting them into bins leaves only a few to sort."""
    bits = keys.view(np.uint32)
    highest = np.uint32(0)
    for slot in range(len(bits)):
        highest = max(highest, bits[slot])
    wanted = np.intp(highest >> _BIN_SHIFT)
    tallies[: wanted + 1] = 0
    for slot in range(len(bits)):
        tallies[bits[slot] >> _BIN_SHIFT] += 1
    while tallies[wanted] < k:
        k -= tallies[wanted]
        wanted -= 1
    count = 0
    for slot in range(len(keys)):
        close[np.uintp(count)] = keys[slot]
        count += bits[slot] >> _BIN_SHIFT == wanted
    close[:count].sort()
    return close[count - k]


@kernel
def _workspace(n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    tallies = np.empty(1 << 31 - _BIN_SHIFT, np.int32)
    return np.empty(n, np.float32), tallies, np.empty(n + 1, np.float32)


@kernel
def _take_largest(
    buffer: Buffer,
    count: int,
    workspace: tuple[np.ndarray, np.ndarray, np.ndarray],
    columns: np.ndarray,
    values: np.ndarray,
) -> int:
    """Empty the buffer: its first column, then the largest sums in no order. Returns how many."""
    sums, seen = buffer
    keys, tallies, close = workspace
    for slot in range(count):
        keys[slot] = sums[seen[slot]]
    keys[0] = np.inf
    size = len(columns)
    floor = _kth_largest(keys[:count], size, tallies, close) if count > size else np.float32(-1)
    spare = size
    for slot in range(count):
        spare -= keys[slot] > floor
    kept = 0
    for slot in range(count):
        column = seen[slot]
        if keys[slot] >= floor and (keys[slot] > floor or spare > 0):
            spare -= keys[slot] == floor
            columns[kept], values[kept] = column, sums[column]
            kept += 1
        sums[column] = 0
    return kept


@kernel
def update(
    neighbors: np.ndarray,
    shares: np.ndarray,
    transposes: Sequence[tuple[np.ndarray, np.ndarray, np.ndarray]],
    columns: Sequence[np.ndarray],
    values: Sequence[np.ndarray],
    views: np.ndarray,
    eta: float,
    inner_width: int,
    out_columns: np.ndarray,
    out_values: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Some rows of the mean over `views` of S (the mean of the others' P) S' + eta I.

    Each row of S P is cut to `inner_width` entries on the way.
    """
    mode = flush_denormals()
    n_views, n, size = neighbors.shape
    left, whole, workspace = _buffer(n), _buffer(n), _workspace(n)
    sums, seen = whole
    middles = np.empty(inner_width, np.int32)
    factors = np.empty(len(middles), np.float32)
    portion = np.float32(1 / (len(views) * max(n_views - 1, 1)))
    for row in range(start, stop):
        sums[row], seen[0], total = eta + _TRACE, row, 1
        for view in views:
            count = 0
            for other in range(n_views):
                if other == view and n_views > 1:
                    continue
                status_columns, status_values = columns[other], values[other]
                for k in range(size):
                    share, middle = portion * shares[view, row, k], neighbors[view, row, k]
                    count = _add_row(left, count, share, status_columns, status_values, middle)
            starts, listing, weights = transposes[view]
            for slot in range(_take_largest(left, count, workspace, middles, factors)):
                middle, factor = middles[slot], factors[slot]
                for entry in range(starts[middle], starts[middle + 1]):
                    column = listing[entry]
                    seen[np.uintp(total)] = column
                    total += sums[column] == 0
                    sums[column] += factor * weights[entry] + _TRACE
        _take_largest(whole, total, workspace, out_columns[row], out_values[row])
    restore_denormals(mode)


@kernel
def mean(
    columns: Sequence[np.ndarray],
    values: Sequence[np.ndarray],
    out_columns: np.ndarray,
    out_values: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Some rows of the mean of the matrices."""
    n = len(out_columns)
    buffer, workspace = _buffer(n), _workspace(n)
    portion = np.float32(1 / len(columns))
    for row in range(start, stop):
        buffer[0][row], buffer[1][0], count = _TRACE, row, 1
        for view in range(len(columns)):
            count = _add_row(buffer, count, portion, columns[view], values[view], row)
        _take_largest(buffer, count, workspace, out_columns[row], out_values[row])
