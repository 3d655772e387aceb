"""The nearest neighbours in a square matrix."""

import numpy as np


def top_neighbors(
    matrix: np.ndarray, count: int, *, is_distance: bool, first_row: int = 0
) -> np.ndarray:
    """Each row's best `count` columns, best first and without itself. Ties go to the first.

    `matrix` may hold only some rows of the square one, from `first_row` on.
    """
    count = min(count, matrix.shape[1] - 1)
    neighbors = np.empty((len(matrix), count), np.intp)
    for sample, row in enumerate(matrix):
        keys = row if is_distance else -row
        candidates = np.flatnonzero(keys <= np.partition(keys, count)[count])
        candidates = candidates[candidates != first_row + sample]
        neighbors[sample] = candidates[np.argsort(keys[candidates], kind="stable")[:count]]
    return neighbors
