"""Numba kernels that scan rows of a square matrix: a `block` of them, from row `start` on."""

import numpy as np

from metricfuse._core.simd import kernel
from metricfuse.neighbors.top_k import smallest_others

# exp() of anything lower is a float32 denormal, which is slow to make and to use.
_LOWEST_EXPONENT = -87.0
_TINY = np.finfo(np.float64).tiny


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
