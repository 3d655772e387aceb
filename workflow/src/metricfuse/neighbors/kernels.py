"""Numba kernels that hash rows and list the best entries of each."""

import numpy as np

from metricfuse._core.simd import kernel
from metricfuse.neighbors.top_k import smallest_others

# Values that differ only in these low bits of a float64 count as tied.
_ROUNDING_BITS = 28
_TOP_LEVEL = np.iinfo(np.int64).max >> _ROUNDING_BITS
# A level and a lot together must fit the 53 bits of a float64.
_LOT_BITS = 18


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
def _entry_hash(column: int, value: float, exact: bool) -> np.uint64:
    size = np.float64(abs(value)).view(np.int64) if exact else _rounded(value)
    return scrambled(scrambled(np.uint64(2 * column + (value < 0))) + np.uint64(size))


@kernel
def sparse_row_hashes(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, by_column: bool, exact: bool
) -> np.ndarray:
    """A hash of each row of a CSR matrix; without `by_column`, of its values in any order."""
    hashes = np.zeros(len(starts) - 1, np.uint64)
    for row in range(len(hashes)):
        for entry in range(starts[row], starts[row + 1]):
            if values[entry] != 0:
                hashes[row] += _entry_hash(columns[entry] * by_column, values[entry], exact)
    return hashes


@kernel
def dense_row_hashes(matrix: np.ndarray, by_column: bool, exact: bool) -> np.ndarray:
    """The hashes that the same rows have in a sparse matrix."""
    hashes = np.zeros(len(matrix), np.uint64)
    for row in range(len(matrix)):
        for column, value in enumerate(matrix[row]):
            if value != 0:
                hashes[row] += _entry_hash(column * by_column, value, exact)
    return hashes


@kernel
def list_hashes(lists: np.ndarray, previous: np.ndarray) -> np.ndarray:
    """Mix into each hash those of the samples that it lists and that list it, with their ranks.

    The last hash stands for the padding.
    """
    hashes, ranks = scrambled(previous), scrambled(np.arange(lists.shape[1], dtype=np.uint64))
    for row in range(len(lists)):
        total = np.uint64(0)
        for rank, other in enumerate(lists[row]):
            total += scrambled(previous[other] + ranks[rank])
            hashes[other] += scrambled(previous[row] - ranks[rank])
        hashes[row] += total
    return hashes


@kernel
def nearest_columns(
    block: np.ndarray, is_distance: bool, own: np.ndarray, salts: np.ndarray, out: np.ndarray
) -> np.ndarray:
    """List each row's best columns but `own`. A hash of the column and the salt breaks ties.

    Columns that tie for worst, such as texts with no word in common, are never listed. Returns
    the values of the best all the same.
    """
    size = out.shape[1]
    values, keys, best = np.zeros(out.shape), np.empty(block.shape[1]), np.empty(size)
    for row in range(len(block)):
        worst = 0
        for column in range(len(keys)):
            level = _rounded(max(block[row, column], 0))
            level = level if is_distance else _TOP_LEVEL - level
            worst = max(worst, level if column != own[row] else 0)
            lot = scrambled(salts[row] + np.uint64(column)) >> np.uint64(64 - _LOT_BITS)
            keys[column] = level << _LOT_BITS | np.int64(lot)
        smallest_others(keys, own[row], best, out[row])
        for slot in range(size):
            values[row, slot] = max(block[row, out[row, slot]], 0)
            if best[slot] >= worst << _LOT_BITS:
                out[row, slot] = -1
    return values
