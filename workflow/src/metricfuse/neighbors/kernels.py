"""Numba kernels that hash rows and list the best entries of each."""

import numpy as np

from metricfuse._core.simd import kernel

# Values that differ only in these low bits of a float64 count as tied.
_ROUNDING_BITS = 28
_LAST = np.iinfo(np.int64).max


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
def _entry_hash(column: int, value: float) -> np.uint64:
    return scrambled(scrambled(np.uint64(2 * column + (value < 0))) + np.uint64(_rounded(value)))


@kernel
def sparse_row_hashes(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, by_column: bool
) -> np.ndarray:
    """A hash of each row of a CSR matrix; without `by_column`, of its values in any order."""
    hashes = np.zeros(len(starts) - 1, np.uint64)
    for row in range(len(hashes)):
        for entry in range(starts[row], starts[row + 1]):
            hashes[row] += _entry_hash(columns[entry] * by_column, values[entry])
    return hashes


@kernel
def dense_row_hashes(matrix: np.ndarray, by_column: bool) -> np.ndarray:
    """The hashes that the same rows have in a sparse matrix."""
    hashes = np.zeros(len(matrix), np.uint64)
    for row in range(len(matrix)):
        for column, value in enumerate(matrix[row]):
            if value != 0:
                hashes[row] += _entry_hash(column * by_column, value)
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
    values = np.zeros(out.shape)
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
            values[row, slot] = max(block[row, out[row, slot]], 0)
            if keys[slot] >> _ROUNDING_BITS >= worst:
                out[row, slot] = -1
    return values
