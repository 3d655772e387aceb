"""The scalings. Each transforms rows on their own, then shifts and weighs each feature."""

import numpy as np
from scipy import sparse

from metricfuse._core import limits
from metricfuse._core.arrays import Matrix

NEED_NON_NEGATIVE = ("tfidf", "log")

_COUNTS_PER_ROW = 10_000


def fit_scaling(matrix: Matrix, scaling: str) -> tuple[np.ndarray, np.ndarray]:
    """The offset and the weight of each feature."""
    n, width = matrix.shape
    if scaling == "none":
        return np.zeros(width), np.ones(width)
    if scaling == "tfidf":
        occurrences = np.asarray((matrix != 0).sum(axis=0))
        return np.zeros(width), np.log((1 + n) / (1 + occurrences)) + 1
    values = _dense(_transformed(matrix, scaling))
    lowest, highest = values.min(axis=0), values.max(axis=0)
    # Squares of values as they stand could overflow or vanish.
    size = np.maximum(np.maximum(-lowest, highest), np.finfo(float).tiny)
    values = values / size
    spread = values.std(axis=0) * size
    # A feature that differs only by rounding is constant, and is given no weight.
    varies = highest - lowest > 1e-14 * size
    return values.mean(axis=0) * size, np.divide(1, spread, out=np.zeros(width), where=varies)


def scaled(matrix: Matrix, scaling: str, offsets: np.ndarray, weights: np.ndarray) -> Matrix:
    if scaling == "none":
        return matrix
    matrix = _transformed(matrix, scaling)
    if scaling == "tfidf" and sparse.issparse(matrix):
        return _with_values(matrix, matrix.data * weights[matrix.indices])
    return (_dense(matrix) - offsets) * weights


def _transformed(matrix: Matrix, scaling: str) -> Matrix:
    if scaling == "tfidf":
        return matrix.log1p() if sparse.issparse(matrix) else np.log1p(matrix)
    if scaling == "log":
        matrix = _dense(matrix)
        totals = matrix.sum(axis=1, keepdims=True)
        return np.log1p(matrix * (_COUNTS_PER_ROW / np.where(totals > 0, totals, 1)))
    return matrix


def _dense(matrix: Matrix) -> np.ndarray:
    if not sparse.issparse(matrix):
        return matrix
    limits.check_values(matrix.shape[0] * matrix.shape[1])
    return matrix.toarray()


def _with_values(matrix: Matrix, values: np.ndarray) -> Matrix:
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)
