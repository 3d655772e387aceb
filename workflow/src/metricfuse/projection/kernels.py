"""Numba loops over one tile of a symmetric n x n matrix.

A tile's first entry is that of the samples `top` and `left`. Only entries above the matrix's
diagonal are read, and each counts for both of its samples.
"""

import numpy as np

from metricfuse._core.simd import kernel

# Rounding must not decide between squared distances this close, on points of unit size.
_TIED_DISTANCES = 1e-12


@kernel
def _insert(nearest: np.ndarray, neighbors: np.ndarray, squared: float, candidate: int) -> None:
    """Put a candidate into a sorted list, after any that it ties with, and drop the last."""
    place = len(nearest) - 1
    while place > 0 and squared < nearest[place - 1] - _TIED_DISTANCES:
        nearest[place] = nearest[place - 1]
        neighbors[place] = neighbors[place - 1]
        place -= 1
    nearest[place] = squared
    neighbors[place] = candidate


@kernel
def update_neighbors(
    products: np.ndarray,
    top: int,
    left: int,
    squared_lengths: np.ndarray,
    nearest: np.ndarray,
    neighbors: np.ndarray,
) -> float:
    """Merge a tile of inner products into the neighbour lists, and return its summed distance."""
    total = 0.0
    for row in range(products.shape[0]):
        i = top + row
        for column in range(max(0, i + 1 - left), products.shape[1]):
            j = left + column
            squared = max(0.0, squared_lengths[i] + squared_lengths[j] - 2 * products[row, column])
            if squared > _TIED_DISTANCES:
                total += np.sqrt(squared)
            if squared < nearest[i, -1] - _TIED_DISTANCES:
                _insert(nearest[i], neighbors[i], squared, j)
            if squared < nearest[j, -1] - _TIED_DISTANCES:
                _insert(nearest[j], neighbors[j], squared, i)
    return total


@kernel
def add_kept_entries(
    tile: np.ndarray,
    top: int,
    left: int,
    cutoffs: np.ndarray,
    by_magnitude: bool,
    points: np.ndarray,
    sums: np.ndarray,
    degrees: np.ndarray,
) -> None:
    """Add the tile's kept entries to `degrees`, and their product with `points` to `sums`.

    An entry counts half for each of its two samples whose cutoff it passes. `sums` has the rows
    of the tile.
    """
    for row in range(tile.shape[0]):
        i = top + row
        target = sums[row]
        for column in range(max(0, i + 1 - left), tile.shape[1]):
            j = left + column
            entry = tile[row, column]
            strength = abs(entry) if by_magnitude else entry
            votes = int(strength > cutoffs[i]) + int(strength > cutoffs[j])
            if votes:
                weight = 0.5 * votes * entry
                degrees[i] += weight
                degrees[j] += weight
                source = points[j]
                for axis in range(len(target)):
                    target[axis] += weight * source[axis]
