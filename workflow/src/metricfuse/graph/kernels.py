"""Numba kernels that scan the rows of a square matrix."""

import numpy as np

from metricfuse.simd import kernel

# exp() of anything lower is a float32 denormal, which is slow to make and to use.
_LOWEST_EXPONENT = -87.0
_TINY = np.finfo(np.float64).tiny


@kernel
def _smallest_others(row: np.ndarray, own: int, values: np.ndarray, columns: np.ndarray) -> None:
    """Fill `values` and `columns` with the smallest entries but `own`; ties go to the first."""
    size = len(values)
    if size == 0:
        return
    found = 0
    limit = np.inf
    for j in range(len(row)):
        value = row[j]
        if (value < limit or found < size) and j != own:
            slot = min(found, size - 1)
            while slot > 0 and values[slot - 1] > value:
                values[slot], columns[slot] = values[slot - 1], columns[slot - 1]
                slot -= 1
            values[slot], columns[slot] = value, j
            found = min(found + 1, size)
            if found == size:
                limit = values[size - 1]


@kernel
def local_scales(distances: np.ndarray, start: int, stop: int, k: int, out: np.ndarray) -> None:
    """The mean distance from each sample to its k nearest others."""
    values, columns = np.empty(k), np.empty(k, np.int32)
    for i in range(start, stop):
        _smallest_others(distances[i], i, values, columns)
        out[i] = values.mean()


@kernel
def heat_exponents(
    distances: np.ndarray,
    start: int,
    stop: int,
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
    for i in range(start, stop):
        row, scale, out = distances[i], scales[i], exponents[i]
        for j in range(len(scales)):
            # The scale is zero among more than k identical samples.
            ratio = row[j] / max(scale + scales[j], _TINY)
            ratios[j] = ratio
            exponent = factor * ratio * ratio
            out[j] = exponent if exponent > _LOWEST_EXPONENT else -np.inf
        out[i] = 0
        neighbors[i, 0] = i
        _smallest_others(ratios, i, values, neighbors[i, 1:])


@kernel
def most_similar(similarities: np.ndarray, start: int, stop: int, neighbors: np.ndarray) -> None:
    values = np.empty(neighbors.shape[1] - 1)
    for i in range(start, stop):
        neighbors[i, 0] = i
        _smallest_others(-similarities[i], i, values, neighbors[i, 1:])


@kernel
def largest_asymmetry(matrix: np.ndarray, start: int, stop: int) -> float:
    """The largest |M_ij - M_ji| over the given rows and the columns from `start` on."""
    largest = np.zeros(stop - start)
    for j in range(start, len(matrix)):
        below = matrix[j, start:stop]
        for i in range(stop - start):
            largest[i] = max(largest[i], abs(matrix[np.uintp(start + i), np.uintp(j)] - below[i]))
    return largest.max()
