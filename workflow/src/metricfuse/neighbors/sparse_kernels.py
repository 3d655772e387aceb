"""Numba kernels that keep the largest entries of a sparse product."""

import numpy as np

from metricfuse._core.simd import LANES, flush_denormals, kernel, prefetch, restore_denormals

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]

# Most of a row's sums lie below this share of the last row's smallest kept sum.
_BAR = np.float32(0.5)
_AHEAD = 3
_BINS = 256
_MAX_COUNTED = 256


@kernel
def _kth_largest(values: np.ndarray, k: int, tallies: np.ndarray, close: np.ndarray) -> float:
    """Of float32 values of zero or more. Counting them into bins leaves only a few to sort."""
    bits = values.view(np.int32)
    lowest, shift = bits.min(), 0
    wanted = np.intp(bits.max() - lowest)
    while wanted >= _BINS:
        wanted, shift = wanted >> 1, shift + 1
    tallies[:] = 0
    for value in bits:
        tallies[np.uintp((value - lowest) >> shift)] += 1
    while tallies[wanted] < k:
        k -= tallies[wanted]
        wanted -= 1
    count = 0
    for slot in range(len(values)):
        if (bits[slot] - lowest) >> shift == wanted:
            close[count] = values[slot]
            count += 1
    return close[0] if count == 1 else np.partition(close[:count], count - k)[count - k]


@kernel
def _row_of_product(
    left: Csr, right: Csr, place: int, sums: np.ndarray, seen: np.ndarray, found: np.ndarray
) -> int:
    """Add up one row in `sums`, move its entries to `seen` and `found`, and count them.

    Neither loop has a branch to mispredict. `sums` ends as zeros.
    """
    starts, columns, values = right
    entries = range(np.uintp(left[0][place]), np.uintp(left[0][place + 1]))
    for entry in entries:
        coming = left[1][min(int(np.intp(entry)) + _AHEAD, len(left[1]) - 1)]
        for offset in range(starts[coming], starts[coming + 1], LANES):
            prefetch(columns, offset)
            prefetch(values, offset)
        middle, factor = np.uintp(left[1][entry]), left[2][entry]
        for other in range(np.uintp(starts[middle]), np.uintp(starts[middle + np.uintp(1)])):
            sums[np.uint32(columns[other])] += factor * values[other]
    count = np.uintp(0)
    for entry in entries:
        middle = np.uintp(left[1][entry])
        for other in range(np.uintp(starts[middle]), np.uintp(starts[middle + np.uintp(1)])):
            column = np.uint32(columns[other])
            seen[count], found[count] = column, sums[column]
            count += np.uintp(sums[column] > 0)
            sums[column] = 0
    return int(count)


@kernel
def _keep_above(seen: np.ndarray, found: np.ndarray, count: int, size: int, bar: float) -> int:
    """Drop the entries up to `bar`, if `size` of them are left."""
    above = 0
    for slot in range(count):
        above += found[slot] > bar
    if above < size:
        return count
    kept = np.uintp(0)
    for slot in range(count):
        value = found[slot]
        seen[kept], found[kept] = seen[slot], value
        kept += np.uintp(value > bar)
    return above


@kernel
def largest_products(
    left: Csr,
    right: Csr,
    n_columns: int,
    first_row: int,
    diagonal: float,
    own_first: bool,
    positions: np.ndarray,
    values: np.ndarray,
) -> None:
    """Keep the largest entries, unsorted, of each row of left @ right + diagonal * I.

    Both matrices are CSR and hold no negative entry. `left` holds the rows from `first_row` on.
    """
    mode, size = flush_denormals(), positions.shape[1] - own_first
    sums, found = np.zeros(n_columns, np.float32), np.empty(n_columns + 1, np.float32)
    seen, close = np.empty(n_columns + 1, np.uint32), np.empty(n_columns + 1, np.float32)
    tallies = np.empty(_BINS, np.int32)
    floor = np.float32(0)
    for place in range(len(positions)):
        count, row, own = (
            _row_of_product(left, right, place, sums, seen, found),
            first_row + place,
            0.0,
        )
        if own_first or diagonal != 0:
            at = count
            for slot in range(count):
                at = min(at, slot if seen[slot] == row else count)
            own = diagonal + (found[at] if at < count else 0)
            seen[at], found[at] = row, 0 if own_first else max(own, 0)
            count += at == count
        if own_first:
            positions[place, 0], values[place, 0] = row, own
        if size == 0:
            continue
        count = _keep_above(seen, found, count, size, _BAR * floor)
        floor = (
            _kth_largest(found[:count], size, tallies, close) if count >= size else np.float32(0)
        )
        spare = size if floor > 0 else 0
        for slot in range(count):
            spare -= found[slot] > floor
        kept = int(own_first)
        for slot in range(count):
            is_spare = (spare > 0) & (found[slot] == floor)
            if (found[slot] > floor) | is_spare:
                positions[place, kept], values[place, kept] = seen[slot], found[slot]
                kept += 1
                spare -= is_spare
    restore_denormals(mode)


@kernel
def sort_rows(positions: np.ndarray, values: np.ndarray) -> None:
    """Sort each row of both arrays by falling value. Ties keep their order."""
    for row in range(len(values)):
        columns, unsorted = positions[row].copy(), values[row].copy()
        if len(unsorted) > _MAX_COUNTED:
            order = np.argsort(-unsorted, kind="mergesort")
            positions[row], values[row] = columns[order], unsorted[order]
            continue
        # Counting is quadratic, but runs in vectors with no branch to mispredict.
        for slot, value in enumerate(unsorted):
            rank = np.int32(0)
            for other in range(len(unsorted)):
                rank += (unsorted[other] > value) | ((unsorted[other] == value) & (other < slot))
            positions[row, rank], values[row, rank] = columns[slot], value
