"""The cosine distance."""

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix
from metricfuse.distances.registry import BlockFunction
from metricfuse.distances.sums import sum_blocks


def cosine_blocks(x: Matrix, y: Matrix) -> BlockFunction:
    """1 - cos is half the squared distance between unit vectors, and more accurate that way."""
    x_unit, x_is_zero = unit_rows(x)
    y_unit, y_is_zero = (x_unit, x_is_zero) if y is x else unit_rows(y)
    chords_of = sum_blocks(x_unit, y_unit, 2.0)

    def block_of(rows: slice, column: int) -> np.ndarray:
        block = chords_of(rows, column) ** 2 / 2
        # An all-zero row has no direction: it counts as orthogonal to every row but its like.
        block[x_is_zero[rows, None] != y_is_zero[column:]] = 1
        return block

    return block_of


def unit_rows(matrix: Matrix) -> tuple[Matrix, np.ndarray]:
    lengths = np.sqrt((matrix * matrix).sum(axis=1))
    is_zero = lengths == 0
    lengths[is_zero] = 1
    if not sparse.issparse(matrix):
        return matrix / lengths[:, None], is_zero
    unit = matrix.copy()
    unit.data /= np.repeat(lengths, np.diff(unit.indptr))
    return unit, is_zero
