"""Numba kernels that keep the largest entries of a sparse product, and find mutual neighbours."""

import numpy as np

from metricfuse._core.simd import LANES, flush_denormals, kernel, prefetch, restore_denormals
from metricfuse.neighbors.selection import select

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]

# A key holds this less a value's bits, above its column. So the smallest key is the largest value.
TOP_BITS = 2**31 - 1
NOTHING = TOP_BITS << 32 | 2**32 - 1
# Most of a row's sums lie below this share of the last row's smallest kept sum, in float32 bits.
_BAR = 2**22
_AHEAD = 3
# A sum is at least this, to mark its column as seen. One that stays so counts as zero.
_SEEN = np.finfo(np.float32).tiny
_EMPTY = TOP_BITS - int(_SEEN.view(np.int32))


@kernel
def largest_products(
    left: Csr,
    right: Csr,
    n_columns: int,
    first_row: int,
    diagonal: float,
    own_first: bool,
    out: np.ndarray,
) -> None:
    """The keys, unsorted, of the largest entries in each row of left @ right + diagonal * I.

    Both matrices are CSR and hold no negative entry. `left` holds the rows from `first_row` on.
    No inner loop has a branch to mispredict.
    """
    mode, size = flush_denormals(), out.shape[1] - own_first
    (left_starts, middles, factors), (starts, columns, values) = left, right
    bits, seen = np.empty(n_columns, np.int32), np.empty(n_columns + 1, np.int32)
    keys, sums, bar = np.empty(n_columns + 1, np.int64), bits.view(np.float32), TOP_BITS
    for column in range(n_columns):
        bits[column] = 0
    for place in range(len(out)):
        count, row, last = np.uintp(0), first_row + place, left_starts[-1] - 1
        for entry in range(left_starts[place], left_starts[place + 1]):
            coming = np.uintp(middles[np.uintp(min(entry + _AHEAD, last))])
            for offset in range(starts[coming], starts[coming + np.uintp(1)], LANES):
                prefetch(columns, offset)
                prefetch(values, offset)
            middle, factor = np.uintp(middles[np.uintp(entry)]), factors[np.uintp(entry)]
            for other in range(np.uintp(starts[middle]), np.uintp(starts[middle + np.uintp(1)])):
                at = np.uint32(columns[other])
                before = bits[at]
                total = np.int32(before).view(np.float32) + factor * values[other]
                sums[at], seen[count] = max(total, _SEEN), at
                count += np.uintp(before == 0)
        if own_first or diagonal != 0:
            seen[count] = row
            count += np.uintp(bits[row] == 0)
            sums[row] = max(sums[row] + diagonal, 0)
        if own_first:
            out[place, 0], bits[row] = (TOP_BITS - bits[row]) << 32 | row, 0
        n_keys = np.uintp(0)
        for limit in (bar, _EMPTY):
            n_keys = np.uintp(0)
            for slot in range(count):
                at = np.uint32(seen[slot])
                keys[n_keys] = (TOP_BITS - bits[at]) << 32 | np.int64(at)
                n_keys += np.uintp(TOP_BITS - bits[at] < min(limit, _EMPTY))
            if np.intp(n_keys) >= size:
                break
        for slot in range(count):
            bits[np.uint32(seen[slot])] = 0
        bar = TOP_BITS
        if np.intp(n_keys) > size > 0:
            select(keys, 0, np.intp(n_keys), size)
            bar = (keys[size - 1] >> 32) + _BAR
        for slot in range(size):
            out[place, own_first + slot] = keys[slot] if slot < np.intp(n_keys) else NOTHING
    restore_denormals(mode)


@kernel
def returned_ranks(lists: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    """For each entry of some rows, where its sample lists that row; or else the lists' length."""
    length = lists.shape[1]
    for place in range(len(rows)):
        row = rows[place]
        for rank in range(length):
            other, found = lists[row, rank], 0 if lists[row, rank] >= 0 else length
            prefetch(lists, lists[row, min(rank + _AHEAD, length - 1)] * length)
            while found < length and lists[np.uint32(other), np.uintp(found)] != row:
                found += 1
            out[place, rank] = found


@kernel
def summed_products(first: Csr, second: Csr, row_buffer: np.ndarray) -> float:
    """The buffer holds a zero for each column. Neither matrix need be sorted."""
    (starts, columns, values), (other_starts, other_columns, other_values) = first, second
    total = 0.0
    for row in range(len(starts) - 1):
        for entry in range(np.uintp(starts[row]), np.uintp(starts[row + 1])):
            row_buffer[np.uint32(columns[entry])] = values[entry]
        for entry in range(np.uintp(other_starts[row]), np.uintp(other_starts[row + 1])):
            total += row_buffer[np.uint32(other_columns[entry])] * other_values[entry]
        for entry in range(np.uintp(starts[row]), np.uintp(starts[row + 1])):
            row_buffer[np.uint32(columns[entry])] = 0
    return total
