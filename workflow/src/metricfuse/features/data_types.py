"""Tell what sort of numbers a view holds, and the scaling and metric that suit them."""

from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix

DataType = Literal["continuous", "counts", "binary"]

# Fewer whole-number columns than this are more often ages, scores and sizes than counts.
_MIN_COUNT_FEATURES = 20
# Counts thin out towards their largest value. Grey levels and ratings do not.
_COUNTS_IN_UPPER_HALF = 0.02
_MOSTLY_ZERO = 0.5
_UNIT_LENGTH_TOLERANCE = 0.01


class Defaults(NamedTuple):
    data_type: DataType
    scaling: str
    metric: str
    reason: str


def defaults_for(matrix: Matrix) -> Defaults:
    """The choice depends on the values alone, not on whether they are stored sparsely."""
    values = matrix.data if sparse.issparse(matrix) else matrix.ravel()
    n_cells = matrix.shape[0] * matrix.shape[1] - np.count_nonzero(np.isnan(values))
    values = values[(values != 0) & ~np.isnan(values)]
    is_mostly_zero = len(values) < (1 - _MOSTLY_ZERO) * n_cells
    is_wide = matrix.shape[1] >= _MIN_COUNT_FEATURES

    if (values == 1).all():
        if is_mostly_zero and is_wide:
            return Defaults("binary", "none", "cosine", "Values are 0 or 1, and mostly 0")
        return Defaults("binary", "none", "euclidean", "Values are 0 or 1")
    if is_wide and values.min() > 0 and (values == np.floor(values)).all():
        # Rare counts may stop at 2 or 3, where half the largest says nothing.
        if np.mean(values > max(values.max() / 2, 2)) >= _COUNTS_IN_UPPER_HALF:
            if _shares_one_range(matrix, values.max()):
                reason = "Values are levels on one bounded scale, such as pixels"
                return Defaults("continuous", "none", "euclidean", reason)
        elif is_mostly_zero:
            return Defaults("counts", "tfidf", "cosine", "Values are counts, and mostly 0")
        else:
            return Defaults("counts", "log", "euclidean", "Values are counts, with few zeros")
    if matrix.shape[1] > 2 and _has_unit_rows(matrix):
        return Defaults("continuous", "none", "cosine", "Rows have unit length, as embeddings do")
    if is_wide and len(values) < 0.2 * n_cells:
        return Defaults("continuous", "none", "cosine", "Values are continuous, and mostly 0")
    return Defaults("continuous", "zscore", "euclidean", "Values are continuous")


def _shares_one_range(matrix: Matrix, largest: float) -> bool:
    tops = matrix.max(axis=0).toarray() if sparse.issparse(matrix) else np.fmax.reduce(matrix)
    return bool(np.mean(tops > 0.75 * largest) > 0.5)


def _has_unit_rows(matrix: Matrix) -> bool:
    with np.errstate(over="ignore"):
        lengths = np.sqrt((matrix * matrix).sum(axis=1))
    lengths = lengths[lengths > 0]
    return len(lengths) > 0 and bool((np.abs(lengths - 1) < _UNIT_LENGTH_TOLERANCE).all())
