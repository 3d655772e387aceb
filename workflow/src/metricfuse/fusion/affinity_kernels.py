"""Numba kernels that scan rows of a square matrix: a `block` of them, from row `start` on."""

import numpy as np

from metricfuse._core.simd import kernel, prefetch

# exp() of anything lower is a float32 denormal, which is slow to make and to use.
_LOWEST_EXPONENT = -87.0
_TINY = np.finfo(np.float64).tiny
_MOST_CLASSES = 256


@kernel
def _upper_bound(row: np.ndarray, count: int) -> float:
    """A value that at least `count` entries do not exceed, and seldom many more.

    Columns are dealt into classes, whose minima take only vector instructions to find and rank.
    """
    n_classes = 32 * (count // 12 + 1)
    if n_classes > min(len(row) // 2, _MOST_CLASSES):
        return np.inf
    minima = np.empty(n_classes, row.dtype)
    for c in range(n_classes):
        minima[c] = row[c]
    for first in range(n_classes, len(row) - n_classes + 1, n_classes):
        for c in range(n_classes):
            minima[c] = min(minima[c], row[np.uintp(first + c)])
    bound = np.inf
    for candidate in minima:
        rank = 0
        for c in range(n_classes):
            rank += minima[c] <= candidate
        bound = min(bound, candidate if rank >= count else np.inf)
    return bound


@kernel
def smallest_others(row: np.ndarray, own: int, values: np.ndarray, columns: np.ndarray) -> None:
    """Fill `values` and `columns` with the smallest entries but `own`, if that is a column.

    Ties go to the first.
    """
    size = len(values)
    if size == 0:
        return
    bound = _upper_bound(row, size + 1)
    # One flag a byte, so that eight columns without a candidate are skipped at once.
    words = np.zeros(-(-len(row) // 8), np.uint64)
    is_candidate = words.view(np.uint8)
    for j in range(len(row)):
        is_candidate[j] = row[j] <= bound
    if own >= 0:
        is_candidate[own] = 0
    found = 0
    for word in range(len(words)):
        if words[word] == 0:
            continue
        for j in range(8 * word, 8 * word + 8):
            if is_candidate[j] and (found < size or row[j] < values[size - 1]):
                slot = min(found, size - 1)
                while slot > 0 and values[slot - 1] > row[j]:
                    values[slot], columns[slot] = values[slot - 1], columns[slot - 1]
                    slot -= 1
                values[slot], columns[slot] = row[j], j
                found += 1


@kernel
def local_scales(block: np.ndarray, start: int, k: int, out: np.ndarray) -> None:
    """The mean distance from each sample to its k nearest others."""
    values, columns = np.empty(k), np.empty(k, np.int32)
    for i in range(start, start + len(block)):
        smallest_others(block[i - start], i, values, columns)
        out[i] = values.mean()


@kernel
def heat_exponents(
    block: np.ndarray,
    start: int,
    scales: np.ndarray,
    mu: float,
    exponents: np.ndarray,
    neighbors: np.ndarray,
) -> None:
    """Write log W, and each row's largest entries: the sample itself, then the others in order.

    Neighbours are chosen in float64, because float32 would tie or swap close candidates.
    """
    ratios, values = np.empty(len(scales)), np.empty(neighbors.shape[1] - 1)
    factor = -4 / mu
    for i in range(start, start + len(block)):
        row, scale, out = block[i - start], scales[i], exponents[i]
        for j in range(len(scales)):
            # The scale is zero among more than k identical samples.
            ratio = row[j] / max(scale + scales[j], _TINY)
            ratios[j] = ratio
            exponent = factor * ratio * ratio
            out[j] = exponent if exponent > _LOWEST_EXPONENT else -np.inf
        out[i] = 0
        neighbors[i, 0] = i
        smallest_others(ratios, i, values, neighbors[i, 1:])


@kernel
def most_similar(block: np.ndarray, start: int, neighbors: np.ndarray) -> None:
    values = np.empty(neighbors.shape[1] - 1)
    for i in range(start, start + len(block)):
        neighbors[i, 0] = i
        smallest_others(-block[i - start], i, values, neighbors[i, 1:])


@kernel
def largest_asymmetry(matrix: np.ndarray, start: int, stop: int) -> float:
    """The largest |M_ij - M_ji| over the given rows and the columns from `start` on."""
    n = len(matrix)
    largest = np.zeros(stop - start)
    for j in range(start, n):
        # The processor does not foresee reads that go down a column.
        for i in range(start, stop + 1, 8):
            prefetch(matrix, (j + 8) * n + i)
        for i in range(stop - start):
            row, column = np.uintp(start + i), np.uintp(j)
            largest[i] = max(largest[i], abs(matrix[row, column] - matrix[column, row]))
    return largest.max()
