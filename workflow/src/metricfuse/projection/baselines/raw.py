"""No projection at all."""

from typing import Any

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import as_matrix


def kmeans(features: Any, n_clusters: int, *, seed: int) -> np.ndarray:
    """The features as they are, for k-means to run on."""
    matrix = as_matrix(features)
    return matrix.toarray() if sparse.issparse(matrix) else matrix
