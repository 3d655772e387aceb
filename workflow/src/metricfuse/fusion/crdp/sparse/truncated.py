"""Steps of cross diffusion that keep only the largest entries of each row of P."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy import sparse

from metricfuse._core.parallel import thread_map
from metricfuse.data.lists import as_sparse
from metricfuse.fusion.crdp.sparse.series import KernelMatrices
from metricfuse.fusion.crdp.sparse.weights import Rows
from metricfuse.neighbors.sparse_rows import (
    fixed_width,
    largest_entries,
    largest_products,
    row_blocks,
    transposed,
)

# Equation 7 is averaged over about this many rows.
_COMPARED_ROWS = 4096
# A sample that is in every list would make the time quadratic.
_MAX_LISTING_PER_NEIGHBOR = 25


def first_terms(matrices: KernelMatrices, last: int, width: int, inner_width: int) -> Rows:
    """The sum of the terms 0 to `last`. Steps before the last keep `inner_width` entries."""
    n, n_views = matrices.n_samples, matrices.n_views
    steps = _Steps(matrices, width)
    statuses = sparse.vstack([sparse.eye_array(n, dtype=np.float32)] * n_views, format="csr")
    for _ in range(last - 1):
        statuses = steps.update_each(statuses, 1, inner_width)
    result = Rows.identity(n, width)
    steps.update(statuses, range(n_views), 1, result)
    return result


def diffuse(
    matrices: KernelMatrices, weights: list[Rows], eta: float, n_iter: int, width: int
) -> tuple[Rows, np.ndarray]:
    """All steps from the matrices W, which are used up: the mean status, and equation 7."""
    n, n_views = matrices.n_samples, matrices.n_views
    steps = _Steps(matrices, width)
    statuses = sparse.vstack([_first_status(weights.pop(0), width) for _ in range(n_views)], "csr")
    compared = np.arange(0, n, -(-n // _COMPARED_ROWS))
    trace = np.empty(n_iter)
    for step in range(n_iter):
        earlier = [statuses[compared]] if n_views == 1 else []
        statuses = steps.update_each(statuses, eta, width)
        samples = earlier + [statuses[compared + view * n] for view in range(n_views)]
        gaps = [abs(a - b).data.sum(dtype=float) for a, b in combinations(samples, 2)]
        trace[step] = np.mean(gaps) / (len(compared) * n)
    mean = sparse.hstack([sparse.eye_array(n, dtype=np.float32) / n_views] * n_views, "csr")
    return Rows(*largest_products(mean, statuses, width, own_first=True)), trace


class _Steps:
    """The status matrices of all views stand one above the other, as do the transposes of S."""

    def __init__(self, matrices: KernelMatrices, width: int) -> None:
        self.matrices = matrices
        most = max(_MAX_LISTING_PER_NEIGHBOR * matrices.neighbors.shape[2], width)
        transposes = thread_map(
            lambda view: transposed(matrices.matrix(view), most), range(matrices.n_views)
        )
        self.transposes = sparse.vstack(transposes, format="csr")

    def update_each(self, statuses: sparse.csr_array, eta: float, width: int) -> sparse.csr_array:
        n, n_views = self.matrices.n_samples, self.matrices.n_views
        shape = (n_views, n, min(width, n))
        columns, values = np.empty(shape, np.int32), np.empty(shape, np.float32)
        for view in range(n_views):
            self.update(statuses, [view], eta, Rows(columns[view], values[view]))
        np.maximum(columns, 0, out=columns)  # The padding holds zeros, so any column will do.
        return fixed_width(columns.reshape(n_views * n, -1), values.reshape(n_views * n, -1), n)

    def update(
        self, statuses: sparse.csr_array, views: Sequence[int], eta: float, out: Rows
    ) -> None:
        """The mean over `views` of S (the mean of the other views' P) S' + eta I."""
        n_views, n, size = self.matrices.neighbors.shape
        width = out.columns.shape[1]

        def left_half(view: int, rows: slice) -> tuple[np.ndarray, np.ndarray]:
            others = [other for other in range(n_views) if other != view or n_views == 1]
            columns = np.hstack([self.matrices.neighbors[view, rows] + n * v for v in others])
            shares = np.tile(self.matrices.shares[view, rows], len(others)) / len(others)
            left = fixed_width(columns, shares / len(views), n_views * n)
            columns, values = largest_products(
                left, statuses, max(width, size), own_first=True, first_row=rows.start
            )
            return columns + n * view, values

        def fill(rows: slice) -> None:
            halves = map(np.hstack, zip(*(left_half(view, rows) for view in views), strict=True))
            left = as_sparse(next(halves), next(halves), n_views * n)
            out.columns[rows], out.values[rows] = largest_products(
                left, self.transposes, width, eta, own_first=True, first_row=rows.start
            )

        thread_map(fill, row_blocks(n))


def _first_status(weights: Rows, width: int) -> sparse.csr_array:
    """The symmetric part of W with rows that sum to 1."""
    halves = as_sparse(weights.columns, weights.values / (2 * weights.values.sum(axis=1)[:, None]))
    return as_sparse(*largest_entries(halves + halves.T, width))
