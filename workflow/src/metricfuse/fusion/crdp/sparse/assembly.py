"""Build the symmetric CSR result from kept entries and drawn pairs, with few copies of either."""

import numpy as np
from scipy import sparse

from metricfuse._core.parallel import blocks, thread_map
from metricfuse._core.simd import kernel
from metricfuse.fusion.crdp.sparse.weights import Rows

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]

_ROWS_PER_BLOCK = 256
# Drawn pairs stay this far below the kept entries of both samples, so that they never tie.
_BELOW = 0.99
# One value for most draws keeps them in proportion. This share of the rows must lower it.
_LOWERED = 0.3


def largest(rows: Rows, width: int) -> Rows:
    """The diagonal and the largest other entries of each row, best first."""
    n = len(rows.columns)
    result = Rows.identity(n, width)

    def keep(block: slice) -> None:
        columns = rows.columns[block]
        values = np.where(columns >= 0, np.maximum(rows.values[block], 0), np.float32(0))
        # Sorting the bits of a value with its place is quicker than argsort.
        keys = values.view(np.int32).astype(np.int64) << 32 | np.arange(values.shape[1])
        keys[:, 1:].sort()
        places = np.hstack([keys[:, :1], keys[:, :0:-1]])[:, :width] & 0xFFFFFFFF
        result.columns[block] = np.take_along_axis(columns, places, axis=1)
        result.values[block] = np.take_along_axis(values, places, axis=1)

    thread_map(keep, blocks(n, _ROWS_PER_BLOCK))
    return result


def upper_triangle(kept: Rows, pairs: np.ndarray, worth: float, names: np.ndarray) -> Csr:
    """The entries on and above the diagonal, with sample i renamed `names[i]`.

    `kept` is sorted. Each of `pairs` adds up to `worth` where nothing is kept.
    """
    ceilings = np.empty(len(names), np.float32)
    ceilings[names] = _BELOW * kept.values[:, -1]
    worth = min(worth, float(np.quantile(ceilings, _LOWERED)))
    starts, columns, values = _gather(kept.columns, kept.values, pairs, worth, names)
    size = _merge_repeats(starts, columns, values, ceilings)
    columns.resize(size, refcheck=False)
    values.resize(size, refcheck=False)
    return starts, columns, values


def mirrored(upper: Csr) -> sparse.csr_array:
    """The symmetric matrix, in the arrays of its upper triangle."""
    upper_starts, columns, values = upper
    starts = _mirrored_starts(upper_starts, columns)
    columns.resize(starts[-1], refcheck=False)
    values.resize(starts[-1], refcheck=False)
    _mirror(upper_starts, starts, columns, values)
    starts = starts.astype(np.int32) if starts[-1] < 2**31 else starts
    return sparse.csr_array((values, columns, starts), shape=(len(starts) - 1,) * 2)


def _gather(
    kept_columns: np.ndarray,
    kept_values: np.ndarray,
    pairs: np.ndarray,
    worth: float,
    names: np.ndarray,
) -> Csr:
    starts = np.zeros(len(names) + 1, np.int64)
    columns, values = np.empty(0, np.int32), np.empty(0, np.float32)
    _scatter(kept_columns, kept_values, pairs, worth, names, starts[1:], columns, values)
    starts = starts.cumsum()
    columns, values = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    _scatter(kept_columns, kept_values, pairs, worth, names, starts[:-1].copy(), columns, values)
    return starts, columns, values


@kernel
def _scatter(
    kept_columns: np.ndarray,
    kept_values: np.ndarray,
    pairs: np.ndarray,
    worth: float,
    names: np.ndarray,
    ends: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    """Append kept entries to their rows, then draws as negative values. Without room, count."""
    for row in range(len(names)):
        for slot in range(kept_columns.shape[1]):
            if kept_values[row, slot] > 0:
                i, j = names[row], names[kept_columns[row, slot]]
                end = ends[min(i, j)]
                if len(columns):
                    columns[end], values[end] = max(i, j), kept_values[row, slot]
                ends[min(i, j)] = end + 1
    for draw in range(len(pairs)):
        i, j = names[pairs[draw, 0]], names[pairs[draw, 1]]
        if i != j:
            end = ends[min(i, j)]
            if len(columns):
                columns[end], values[end] = max(i, j), -worth
            ends[min(i, j)] = end + 1


@kernel
def _merge_repeats(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, ceilings: np.ndarray
) -> int:
    """Leave one entry for each pair, in place, and return their number.

    Truncation only loses weight, so the larger of two kept values is the better.
    """
    merged = np.zeros(len(ceilings), np.float32)
    size = first = 0
    for row in range(len(ceilings)):
        last = starts[row + 1]
        for entry in range(first, last):
            column, value = columns[entry], values[entry]
            if value > 0:
                merged[column] = max(merged[column], value)
            elif merged[column] <= 0:
                merged[column] = max(merged[column] + value, -min(ceilings[row], ceilings[column]))
        for entry in range(first, last):
            column = columns[entry]
            columns[size], values[size] = column, abs(merged[column])
            size += merged[column] != 0
            merged[column] = 0
        starts[row + 1], first = size, last
    return size


@kernel
def _mirrored_starts(upper_starts: np.ndarray, columns: np.ndarray) -> np.ndarray:
    sizes = np.zeros(len(upper_starts), np.int64)
    for row in range(len(upper_starts) - 1):
        for column in columns[upper_starts[row] : upper_starts[row + 1]]:
            sizes[row + 1] += column != row
            sizes[column + 1] += 1
    return sizes.cumsum()


@kernel
def _mirror(
    upper_starts: np.ndarray, starts: np.ndarray, columns: np.ndarray, values: np.ndarray
) -> None:
    """In place. Each transposition sorts: one gives the lower triangle, and another the upper."""
    n = len(starts) - 1
    for row in range(n - 1, -1, -1):
        shift = starts[row + 1] - upper_starts[row + 1]
        for entry in range(upper_starts[row + 1] - 1, upper_starts[row] - 1, -1):
            columns[entry + shift], values[entry + shift] = columns[entry], values[entry]
    ends, diagonal = starts[:-1].copy(), np.zeros(n, np.float32)
    for row in range(n):
        for entry in range(ends[row], starts[row + 1]):
            column = columns[entry]
            if column == row:
                diagonal[row] = values[entry]
            else:
                columns[ends[column]], values[ends[column]] = row, values[entry]
                ends[column] += 1
    for row in range(n):
        for entry in range(starts[row], ends[row]):
            column = columns[entry]
            columns[ends[column]], values[ends[column]] = row, values[entry]
            ends[column] += 1
        if diagonal[row]:
            columns[ends[row]], values[ends[row]] = row, diagonal[row]
            ends[row] += 1
