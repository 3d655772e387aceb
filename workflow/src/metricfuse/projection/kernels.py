"""Numba loops over one tile of a symmetric n x n matrix.

A tile's first entry is that of the samples `top` and `left`. Only entries above the matrix's
diagonal are read, and each counts for both of its samples.
"""

import numpy as np

from metricfuse._core.simd import kernel


@kernel
def squares_in_place(
    products: np.ndarray, row_squares: np.ndarray, column_squares: np.ndarray, zero: float
) -> float:
    """Turn all inner products into squared distances, and sum the roots of those above `zero`."""
    total = 0.0
    for i in range(products.shape[0]):
        for j in range(products.shape[1]):
            products[i, j] = max(0.0, row_squares[i] + column_squares[j] - 2 * products[i, j])
            total += np.sqrt(products[i, j]) if products[i, j] > zero else 0.0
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
