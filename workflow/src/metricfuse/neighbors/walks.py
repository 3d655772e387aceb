"""Random walks over neighbours, and the overlap of two samples' walks.

The overlap is the Bhattacharyya coefficient: the sum, over all samples, of the root of the
product of the two walks' shares of time there. It is 1 for equal walks and 0 if they never meet.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from threadpoolctl import threadpool_limits

from metricfuse._core.parallel import blocks, thread_map
from metricfuse.data.lists import LIST_LENGTH, as_sparse, renumbered
from metricfuse.neighbors.evidence import decay_length, evidence_matrix
from metricfuse.neighbors.locality import MIN_REORDERED, local_order
from metricfuse.neighbors.sparse_rows import (
    best_first,
    largest_entries,
    largest_products,
    row_blocks,
    rows_summing_to_one,
    transposed,
)

_SHORT_STEPS = 6
_CONTINUATION = 0.95  # A long walk takes 20 steps on average.
# The share of its weight that an edge keeps when its other end does not return it.
_ONE_SIDED = 0.1
# Being listed by a sample counts for this much of listing it.
_RETURNED = 0.5
# Ranks beyond this many decay lengths weigh under 1% of the first, and are left out.
_DECAY_LENGTHS = 5
# Filling the matrix with this keeps its inverse clear of denormals, which are slow.
_BACKGROUND = 1e-15
_NEGLIGIBLE = 1e-11
_ROWS_PER_PANEL = 512
_MAX_VISITORS = 1000


def ranked_steps(
    scores: sparse.csr_array, size: int, returned: sparse.csr_array | None = None
) -> sparse.csr_array:
    """Weigh the entry at rank r of each row by exp(-r / decay length)."""
    decay = decay_length(size)
    count = int(np.ceil(_DECAY_LENGTHS * decay))

    def best_of(rows: slice) -> np.ndarray:
        block = scores[rows] if returned is None else scores[rows] + _RETURNED * returned[rows]
        return largest_entries(block, count)[0]

    lists = np.vstack(thread_map(best_of, row_blocks(scores.shape[0])))
    return as_sparse(lists, np.exp(-np.arange(lists.shape[1]) / decay), scores.shape[1])


def transitions(
    evidence: sparse.csr_array, size: int, *, one_sided: float | None = _ONE_SIDED
) -> sparse.csr_array:
    """The chances of each step. An edge weighs by the later of its two ranks.

    To that comes `one_sided` times the weight of its own rank. With None, only that rank counts.
    """
    steps = ranked_steps(evidence, size, evidence.T.tocsr())
    if one_sided is not None:
        forth, back = steps, steps.T.tocsr()
        parts = thread_map(
            lambda rows: forth[rows].minimum(back[rows]) + one_sided * forth[rows],
            row_blocks(steps.shape[0]),
        )
        steps = sparse.vstack(parts, format="csr")
    return rows_summing_to_one(steps)


def short_walks(steps: sparse.csr_array) -> sparse.csr_array:
    """The root of each walk's share of time at the samples it visits most, in its first steps."""
    shares = sparse.eye_array(steps.shape[0], dtype=np.float32, format="csr")
    for step in range(1, _SHORT_STEPS + 1):
        visits = largest_products(steps, shares, LIST_LENGTH, diagonal=1 / step)
        del shares
        shares = rows_summing_to_one(as_sparse(*visits))
        del visits
    np.sqrt(shares.data, out=shares.data)
    return shares


def largest_overlaps(walks: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """For each sample, the others whose short walks overlap most with its own, and by how much."""
    # A hub would link all its visitors in pairs, at a cost that grows with their square.
    visitors = transposed(walks, _MAX_VISITORS)
    return best_first(*largest_products(walks, visitors, LIST_LENGTH, diagonal=-np.inf))


def long_overlaps(steps: sparse.csr_array, order: np.ndarray) -> np.ndarray:
    """The overlap of every pair's long walks. Row i of `steps` is row order[i] of the result."""
    n = len(order)
    system = (-_CONTINUATION * steps).toarray()
    system -= _BACKGROUND
    system.flat[:: n + 1] += 1
    panels = blocks(n, _ROWS_PER_PANEL)
    # Rounding in BLAS varies with the number of threads.
    with threadpool_limits(1, user_api="blas"):
        # The transpose is in Fortran order, which LAPACK inverts in place.
        walks = linalg.inv(system.T, overwrite_a=True, check_finite=False).T
        del system
        for rows in panels:
            shares = walks[rows]
            shares /= shares.sum(axis=1, keepdims=True)
            shares[shares < _NEGLIGIBLE] = 0
            np.sqrt(shares, out=shares)
        overlaps = np.empty((n, n), np.float32)

        def fill(rows: slice) -> None:
            panel = np.minimum(walks[rows] @ walks[rows.start :].T, 1)
            corner = np.triu(panel[:, : len(panel)], 1)
            panel[:, : len(panel)] = corner + corner.T + np.eye(len(panel))
            overlaps[np.ix_(order[rows], order[rows.start :])] = panel
            overlaps[np.ix_(order[rows.start :], order[rows])] = panel.T

        thread_map(fill, panels)
    return overlaps


@dataclass(frozen=True, eq=False)
class WalkGraph:
    """The evidence that walks follow. Its row i is the sample at `order[i]`."""

    evidence: sparse.csr_array
    n_neighbors: int
    order: np.ndarray

    @classmethod
    def of_lists(cls, lists: np.ndarray, n_neighbors: int) -> "WalkGraph":
        n = len(lists)
        order = local_order(lists) if n > MIN_REORDERED else np.arange(n)
        ordered = renumbered(lists[order], np.argsort(order))
        return cls(evidence_matrix(ordered, n_neighbors), n_neighbors, order)
