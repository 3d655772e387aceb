"""Numba kernels that keep the largest entries of a sparse product."""

import numpy as np

from metricfuse.simd import kernel

# Keeps a sum from staying at zero, which marks a column as unseen.
_TRACE = np.float32(1e-30)
# The bits of a positive float32 above this place cut each power of 2 into 8 bins.
_BIN_SHIFT = 20


@kernel
def _kth_largest(values: np.ndarray, k: int, tallies: np.ndarray, close: np.ndarray) -> float:
    """Of float32 values of zero or more. Counting them into bins leaves only a few to sort."""
    bits = values.view(np.uint32)
    tallies[:] = 0
    for value in bits:
        tallies[value >> _BIN_SHIFT] += 1
    wanted = np.intp(bits.max() >> _BIN_SHIFT)
    while tallies[wanted] < k:
        k -= tallies[wanted]
        wanted -= 1
    count = 0
    for slot in range(len(values)):
        close[count] = values[slot]
        count += bits[slot] >> _BIN_SHIFT == wanted
    return np.partition(close[:count], count - k)[count - k]


@kernel
def largest_products(
    left: tuple[np.ndarray, np.ndarray, np.ndarray],
    right: tuple[np.ndarray, np.ndarray, np.ndarray],
    n_columns: int,
    first_row: int,
    diagonal: float,
    positions: np.ndarray,
    values: np.ndarray,
) -> None:
    """Keep the largest entries, unsorted, of some rows of left @ right + diagonal * I.

    Both matrices are CSR and hold no negative entry. A `diagonal` of -inf leaves the diagonal out.
    """
    left_starts, left_columns, left_values = left
    right_starts, right_columns, right_values = right
    size = positions.shape[1]
    sums, found = np.zeros(n_columns, np.float32), np.empty(n_columns, np.float32)
    seen, close = np.empty(n_columns + 1, np.uint32), np.empty(n_columns + 1, np.float32)
    tallies = np.empty(1 << 31 - _BIN_SHIFT, np.int32)
    for place in range(len(positions)):
        row, count = first_row + place, 0
        if diagonal != 0:
            sums[row], seen[0], count = diagonal, row, 1
        for entry in range(left_starts[row], left_starts[row + 1]):
            middle, factor = left_columns[entry], left_values[entry]
            for other in range(np.uintp(right_starts[middle]), np.uintp(right_starts[middle + 1])):
                column = np.uint32(right_columns[other])
                seen[count] = column
                count += sums[column] == 0
                sums[column] += factor * right_values[other] + _TRACE
        for slot in range(count):
            found[slot], sums[seen[slot]] = max(sums[seen[slot]], 0), 0

        floor = _kth_largest(found[:count], size, tallies, close) if count > size else 0
        spare = size - np.count_nonzero(found[:count] > floor) if floor > 0 else 0
        kept = 0
        for slot in range(count):
            is_spare = spare > 0 and found[slot] == floor
            if found[slot] > floor or is_spare:
                positions[place, kept], values[place, kept] = seen[slot], found[slot]
                kept += 1
                spare -= is_spare
