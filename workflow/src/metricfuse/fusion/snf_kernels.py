"""Numba kernels that prepare blocks of rows for similarity network fusion."""

import numpy as np

from metricfuse._core.simd import kernel
from metricfuse.fusion.affinity_kernels import smallest_others

_EPSILON = np.finfo(np.float64).eps
# Entries this close are tied. Those of identical samples differ by the rounding of distances.
_TIE = 1e-11


@kernel
def normal_terms(
    distances: np.ndarray,
    start: int,
    scales: np.ndarray,
    mu: float,
    exponents: np.ndarray,
    heights: np.ndarray,
) -> None:
    """Write the densities of rows from `start` on as height * exp(exponent)."""
    for i in range(len(distances)):
        for j in range(len(scales)):
            distance = 0.0 if j == start + i else distances[i, j]
            spread = (scales[start + i] + _EPSILON) + (scales[j] + _EPSILON) + distance
            heights[i, j] = height = 3 / (mu * (spread + 3 * _EPSILON))
            exponents[i, j] = -0.5 * (distance * height) ** 2


@kernel
def kernel_rows(block: np.ndarray, count: int, keep_ties: bool) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's largest entries, padded with zeros.

    snfpy keeps all that tie for the last place; snf2 keeps the last of them.
    """
    n_rows, n = block.shape
    lowest, places, negated = np.empty(count), np.empty(count, np.int32), np.empty(n)
    thresholds, surpluses = np.empty(n_rows), np.empty(n_rows, np.intp)
    width = count
    for i in range(n_rows):
        for j in range(n):
            negated[j] = -block[i, j]
        smallest_others(negated, -1, lowest, places)
        thresholds[i] = -lowest[-1]
        found, least = 0, thresholds[i] * (1 - _TIE)
        for j in range(n):
            found += block[i, j] > least
        surpluses[i] = 0 if keep_ties else found - count
        width = max(width, found - surpluses[i])

    columns, values = np.zeros((n_rows, width), np.int32), np.zeros((n_rows, width))
    for i in range(n_rows):
        kept, least = 0, thresholds[i] * (1 - _TIE)
        for j in range(n):
            if block[i, j] > least:
                if surpluses[i] > 0 and block[i, j] <= thresholds[i] * (1 + _TIE):
                    surpluses[i] -= 1
                else:
                    columns[i, kept], values[i, kept] = j, block[i, j]
                    kept += 1
    return columns, values
