"""Steps of cross diffusion that keep only the largest entries of each row of P."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy import sparse

from metricfuse._core.parallel import thread_map
from metricfuse.fusion.crdp.sparse import truncated_kernels as kernels
from metricfuse.fusion.crdp.sparse.series import KernelMatrices
from metricfuse.fusion.crdp.sparse.weights import Rows
from metricfuse.neighbors.sparse_rows import as_sparse, largest_entries, row_blocks

# Equation 7 is averaged over about this many rows.
_COMPARED_ROWS = 4096
# A sample that is in every list would make the time quadratic.
_MOST_LISTING_PER_NEIGHBOR = 25


def first_terms(matrices: KernelMatrices, last: int, width: int, inner_width: int) -> Rows:
    """The sum of the terms 0 to `last`. Steps before the last keep `inner_width` entries."""
    n, views = matrices.n_samples, range(matrices.n_views)
    steps = _Steps(matrices, width)
    statuses = [Rows.identity(n)] * len(views)
    for _ in range(last - 1):
        statuses = [steps.update(statuses, [view], 1, inner_width) for view in views]
    return steps.update(statuses, views, 1, width)


def diffuse(
    matrices: KernelMatrices, weights: list[Rows], eta: float, n_iter: int, width: int
) -> tuple[Rows, np.ndarray]:
    """All steps from the matrices W, which are used up: the mean status, and equation 7."""
    n, views = matrices.n_samples, range(matrices.n_views)
    steps = _Steps(matrices, width)
    statuses = [_first_status(weights.pop(0), width) for _ in views]
    trace = np.empty(n_iter)
    for step in range(n_iter):
        earlier = statuses if len(views) == 1 else []
        statuses = [steps.update(statuses, [view], eta, width) for view in views]
        trace[step] = _mean_gap(earlier + statuses)
    mean = Rows.identity(n, width)
    parts = _parts(statuses)
    thread_map(
        lambda rows: kernels.mean(*parts, mean.columns, mean.values, rows.start, rows.stop),
        row_blocks(n),
    )
    return mean, trace


class _Steps:
    def __init__(self, matrices: KernelMatrices, width: int) -> None:
        self.matrices = matrices
        most = max(_MOST_LISTING_PER_NEIGHBOR * matrices.neighbors.shape[2], width)
        self.transposes = thread_map(
            lambda view: _transposed(matrices.matrix(view), most), range(matrices.n_views)
        )

    def update(
        self,
        statuses: Sequence[Rows],
        views: Sequence[int],
        eta: float,
        width: int,
    ) -> Rows:
        """The mean over `views` of S (the mean of the other views' P) S' + eta I."""
        n = self.matrices.n_samples
        result = Rows.identity(n, width)
        work = (
            self.matrices.neighbors,
            self.matrices.shares,
            kernels.listed(self.transposes),
            max(int(np.diff(starts).max()) for starts, _, _ in self.transposes),
            *_parts(statuses),
            np.array(views),
            float(eta),
            max(width, self.matrices.neighbors.shape[2]),
            result.columns,
            result.values,
        )
        thread_map(lambda rows: kernels.update(*work, rows.start, rows.stop), row_blocks(n))
        return result


def _parts(statuses: Sequence[Rows]) -> tuple[object, object]:
    columns, values = [rows.columns for rows in statuses], [rows.values for rows in statuses]
    return kernels.listed(columns), kernels.listed(values)


def _transposed(matrix: sparse.csr_array, most: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The CSR arrays of the transpose, with only the `most` largest entries of any row."""
    flipped = matrix.T.tocsr()
    for row in np.flatnonzero(np.diff(flipped.indptr) > most):
        values = flipped.data[flipped.indptr[row] : flipped.indptr[row + 1]]
        values[np.argsort(-values, kind="stable")[most:]] = 0
    flipped.eliminate_zeros()
    return (
        flipped.indptr.astype(np.int64),
        flipped.indices.astype(np.int32, copy=False),
        flipped.data,
    )


def _first_status(weights: Rows, width: int) -> Rows:
    """The symmetric part of W with rows that sum to 1."""
    halves = as_sparse(weights.columns, weights.values / (2 * weights.values.sum(axis=1)[:, None]))
    return Rows(*largest_entries(halves + halves.T, width))


def _mean_gap(statuses: Sequence[Rows]) -> float:
    n = len(statuses[0].columns)
    some = slice(None, None, -(-n // _COMPARED_ROWS))
    matrices = [as_sparse(rows.columns[some], rows.values[some], n) for rows in statuses]
    gaps = [abs(a - b).data.sum(dtype=float) for a, b in combinations(matrices, 2)]
    return float(np.mean(gaps)) / (matrices[0].shape[0] * n)
