"""Numba kernels that sum sparse rows in a dense buffer, and keep the largest entries.

A buffer holds a sum for each column, a log of the columns added to, and room for the log's sums.
The log has repeats: leaving them out would make each addition wait for the one before.
"""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np

from metricfuse._core.simd import LANES, flush_denormals, kernel, prefetch, restore_denormals

Buffer = tuple[np.ndarray, np.ndarray, np.ndarray]

_INFINITY = int(np.float32(np.inf).view(np.int32))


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
def _buffer(n: int, most_additions: int) -> Buffer:
    size = most_additions + 1
    return np.zeros(n, np.float32), np.empty(size, np.uint32), np.empty(size, np.float32)


@kernel
def _add(buffer: Buffer, count: int, factor: Any, columns: np.ndarray, values: np.ndarray) -> int:
    """Add a multiple of a row, up to its padding, and return the new length of the log."""
    sums, log, _ = buffer
    for slot in range(len(columns)):
        if columns[slot] < 0:
            return count + slot
        column = np.uint32(columns[slot])
        log[np.uintp(count + slot)] = column
        sums[column] += factor * values[slot]
    return count + len(columns)


@kernel
def _fetch(columns: np.ndarray, values: np.ndarray, first: int, count: int) -> None:
    for offset in range(first, first + count, LANES):
        prefetch(columns, offset)
        prefetch(values, offset)


@kernel
def _count_above(bits: np.ndarray, floor: np.int32) -> int:
    count = np.int32(0)
    for slot in range(len(bits)):
        count = np.int32(count + (bits[slot] > floor))
    return int(count)


@kernel
def _floor(bits: np.ndarray, size: int) -> tuple[int, int]:
    """A value above which lie at most `size` of the bits, and how many equal to it may join them.

    The bits of floats of zero or more are in the order of their values.
    """
    low, high, above = 0, _INFINITY, 0
    if _count_above(bits, np.int32(0)) <= size:
        return 0, 0
    while high - low > 1 and above < size:
        middle = (low + high) // 2
        count = _count_above(bits, np.int32(middle))
        if count > size:
            low = middle
        else:
            high, above = middle, count
    return high, size - above


@kernel
def _take_largest(buffer: Buffer, count: int, columns: np.ndarray, values: np.ndarray) -> int:
    """Empty the buffer: its first column, then the largest sums in no order. Returns how many."""
    sums, log, found = buffer
    for slot in range(count):
        found[slot] = sums[log[slot]]
        sums[log[slot]] = 0
    columns[0], values[0], found[0] = log[0], found[0], 0
    bits = found[:count].view(np.int32)
    floor, spare = _floor(bits, len(columns) - 1)
    kept = 1
    for slot in range(count):
        if bits[slot] >= floor + (spare == 0):
            spare -= bits[slot] == floor
            columns[kept], values[kept] = log[slot], found[slot]
            kept += 1
    return kept


@kernel
def update(
    neighbors: np.ndarray,
    shares: np.ndarray,
    transposes: Sequence[tuple[np.ndarray, np.ndarray, np.ndarray]],
    most_listing: int,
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

    Each row of S P is cut to `inner_width` entries. No row of S' has over `most_listing`.
    """
    mode = flush_denormals()
    n_views, n, size = neighbors.shape
    width = columns[0].shape[1]
    left = _buffer(n, n_views * size * width)
    whole = _buffer(n, len(views) * min(inner_width * most_listing, n * size))
    middles, factors = np.empty(inner_width, np.int32), np.empty(inner_width, np.float32)
    portion = np.float32(1 / (len(views) * max(n_views - 1, 1)))
    for row in range(start, stop):
        whole[0][row], whole[1][0], total = eta, row, 1
        for view in views:
            left[1][0], count = row, 1
            for other in range(n_views):
                if other == view and n_views > 1:
                    continue
                status_columns, status_values = columns[other], values[other]
                for k in range(size):
                    coming = neighbors[view, min(row + 1, n - 1), k] * width
                    _fetch(status_columns, status_values, coming, width)
                    share, middle = portion * shares[view, row, k], neighbors[view, row, k]
                    count = _add(left, count, share, status_columns[middle], status_values[middle])
            starts, listing, weights = transposes[view]
            n_middles = _take_largest(left, count, middles, factors)
            for middle in middles[:n_middles]:
                _fetch(listing, weights, starts[middle], 2 * LANES)
            for slot in range(n_middles):
                first, last = starts[middles[slot]], starts[middles[slot] + 1]
                total = _add(whole, total, factors[slot], listing[first:last], weights[first:last])
        _take_largest(whole, total, out_columns[row], out_values[row])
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
    buffer = _buffer(len(out_columns), len(columns) * columns[0].shape[1])
    portion = np.float32(1 / len(columns))
    for row in range(start, stop):
        buffer[1][0], count = row, 1
        for view in range(len(columns)):
            count = _add(buffer, count, portion, columns[view][row], values[view][row])
        _take_largest(buffer, count, out_columns[row], out_values[row])
