"""Numba kernels that keep the largest entries of a sparse product."""

import numpy as np

from metricfuse._core.simd import LANES, flush_denormals, kernel, prefetch, restore_denormals

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]

# Keeps a sum from staying at zero, which marks a column as unseen.
_TRACE = np.float32(1e-37)
# A row's sums are watched from this share of the last row's smallest kept sum.
_FIRST_WATCH = np.float32(0.5)
_SECOND_WATCH = np.float32(0.25)
_AHEAD = 3
_BINS = 256
_MOST_COUNTED = 256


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
def _sums_above(
    left: Csr,
    right: Csr,
    place: int,
    row: int,
    diagonal: float,
    watch: np.float32,
    sums: np.ndarray,
    seen: np.ndarray,
    found: np.ndarray,
) -> tuple[int, float]:
    """List the entries of one row of the product that exceed `watch`. `sums` ends as zeros.

    Noting a column only as it passes the watch leaves few to choose from. Returns their number,
    and the entry on the diagonal.
    """
    starts, columns, values = right
    count = 0
    if diagonal != 0:
        sums[row], seen[0], count = diagonal, row, int(diagonal > watch)
    entries = range(np.uintp(left[0][place]), np.uintp(left[0][place + 1]))
    for entry in entries:
        coming = left[1][min(int(np.intp(entry)) + _AHEAD, len(left[1]) - 1)]
        for offset in range(starts[coming], starts[coming + 1], LANES):
            prefetch(columns, offset)
            prefetch(values, offset)
        middle, factor = np.uintp(left[1][entry]), left[2][entry]
        for other in range(np.uintp(starts[middle]), np.uintp(starts[middle + np.uintp(1)])):
            column = np.uint32(columns[other])
            before = sums[column]
            sums[column] = after = before + (factor * values[other] + _TRACE)
            if (after > watch) ^ (before > watch):
                seen[count] = column
                count += 1
    for slot in range(count):
        found[slot] = sums[seen[slot]]
    own = sums[row] if row < len(sums) else 0
    for entry in entries:
        middle = np.uintp(left[1][entry])
        for other in range(np.uintp(starts[middle]), np.uintp(starts[middle + np.uintp(1)])):
            sums[np.uint32(columns[other])] = 0
    if diagonal != 0:
        sums[row] = 0
    return count, own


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
    sums, found = np.zeros(n_columns, np.float32), np.empty(n_columns, np.float32)
    seen, close = np.empty(n_columns + 1, np.uint32), np.empty(n_columns + 1, np.float32)
    tallies = np.empty(_BINS, np.int32)
    floor = np.float32(0)
    for place in range(len(positions)):
        row, first = first_row + place, _FIRST_WATCH * floor
        for watch in (first, _SECOND_WATCH * first, np.float32(0)):
            count, own = _sums_above(left, right, place, row, diagonal, watch, sums, seen, found)
            if count >= size + own_first or watch == 0:
                break
        if own_first:
            positions[place, 0], values[place, 0] = row, own
            for slot in range(count):
                found[slot] *= seen[slot] != row
        floor = (
            _kth_largest(found[:count], size, tallies, close)
            if count >= size > 0
            else np.float32(0)
        )
        spare = size
        for slot in range(count):
            spare -= found[slot] > floor
        kept = int(own_first)
        for slot in range(count * (size > 0)):
            is_spare = (spare > 0) & (found[slot] == floor)
            if ((found[slot] > floor) | is_spare) & (found[slot] > _TRACE):
                positions[place, kept], values[place, kept] = seen[slot], found[slot]
                kept += 1
                spare -= is_spare
    restore_denormals(mode)


@kernel
def sort_rows(positions: np.ndarray, values: np.ndarray) -> None:
    """Sort each row of both arrays by falling value. Ties keep their order."""
    for row in range(len(values)):
        columns, unsorted = positions[row].copy(), values[row].copy()
        if len(unsorted) > _MOST_COUNTED:
            order = np.argsort(-unsorted, kind="mergesort")
            positions[row], values[row] = columns[order], unsorted[order]
            continue
        # Counting is quadratic, but runs in vectors with no branch to mispredict.
        for slot, value in enumerate(unsorted):
            rank = np.int32(0)
            for other in range(len(unsorted)):
                rank += (unsorted[other] > value) | ((unsorted[other] == value) & (other < slot))
            positions[row, rank], values[row, rank] = columns[slot], value
