"""Numba kernels that hash rows and keep the best entries of each."""

import numpy as np

from metricfuse.simd import kernel

# Values that differ only in these low bits of a float64 count as tied.
_ROUNDING_BITS = 28
_LAST = np.iinfo(np.int64).max
# Keeps a sum from staying at zero, which marks a column as unseen.
_TRACE = np.float32(1e-30)
# The bits of a positive float32 above this place cut each power of 2 into 8 bins.
_BIN_SHIFT = 20


@kernel
def scrambled(bits: np.uint64) -> np.uint64:
    """The SplitMix64 hash, of a number or of each in an array."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def _rounded(value: float) -> np.int64:
    """A whole number that grows with the size of the value, and keeps about seven digits."""
    return (np.float64(abs(value)).view(np.int64) + (1 << _ROUNDING_BITS - 1)) >> _ROUNDING_BITS


@kernel
def row_hashes(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, by_column: bool
) -> np.ndarray:
    """A hash of each row of a CSR matrix; without `by_column`, of its values in any order."""
    hashes = np.zeros(len(starts) - 1, np.uint64)
    for row in range(len(hashes)):
        for entry in range(starts[row], starts[row + 1]):
            place = 2 * columns[entry] * by_column + (values[entry] < 0)
            hashes[row] += scrambled(
                scrambled(np.uint64(place)) + np.uint64(_rounded(values[entry]))
            )
    return hashes


@kernel
def nearest_columns(
    block: np.ndarray, is_distance: bool, own: np.ndarray, salts: np.ndarray, out: np.ndarray
) -> None:
    """List each row's best columns but `own`. A hash of the column and the salt breaks ties.

    Columns that tie for worst, such as texts with no word in common, are never listed.
    """
    size = out.shape[1]
    keys = np.empty(size, np.int64)
    for row in range(len(block)):
        keys[:] = _LAST
        worst = np.int64(0)
        for column in range(block.shape[1]):
            if column == own[row]:
                continue
            level = _rounded(max(block[row, column], 0))
            level = level if is_distance else (_LAST >> _ROUNDING_BITS) - level
            worst = max(worst, level)
            if level > keys[-1] >> _ROUNDING_BITS:
                continue
            lot = scrambled(salts[row] + np.uint64(column)) >> np.uint64(64 - _ROUNDING_BITS)
            key = level << _ROUNDING_BITS | np.int64(lot)
            if key < keys[-1]:
                slot = size - 1
                while slot > 0 and keys[slot - 1] > key:
                    keys[slot], out[row, slot] = keys[slot - 1], out[row, slot - 1]
                    slot -= 1
                keys[slot], out[row, slot] = key, column
        for slot in range(size):
            if keys[slot] >> _ROUNDING_BITS >= worst:
                out[row, slot] = -1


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
