"""Random walks over neighbours, and the overlap of two samples' walks.

The overlap is the Bhattacharyya coefficient: the sum, over all samples, of the root of the
product of the two walks' shares of time there. It is 1 for equal walks and 0 if they never meet.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg, sparse

from metricfuse._core.parallel import blocks, one_blas_thread, thread_map
from metricfuse._core.spill import spilled
from metricfuse.data.lists import LIST_LENGTH, as_sparse, reordered
from metricfuse.graph.evidence import decay_length, evidence_matrix
from metricfuse.graph.locality import MIN_REORDERED, local_order
from metricfuse.neighbors.sparse_rows import (
    largest_products,
    largest_sums,
    returned_ranks,
    row_blocks,
    row_range,
    transposed,
)

# The K whose evidence just spans a whole list.
WIDE_K = 10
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
_MAX_FULLY_REMEMBERED = 3000
_MIN_REMEMBERED = 32
_SAMPLES_PER_STEP_SAVED = 200_000
# A larger graph is transposed in parts, to save memory.
_ROWS_PER_PART, _MAX_PARTS = 50_000, 8


def _rank_weights(n_neighbors: int, n_columns: int) -> np.ndarray:
    decay = decay_length(n_neighbors)
    count = min(int(np.ceil((_DECAY_LENGTHS - _steps_saved(n_columns)) * decay)), n_columns)
    return np.exp(-np.arange(count) / decay).astype(np.float32)


def _steps_saved(n_samples: int) -> int:
    """The steps and decay lengths to do without. In so large a graph they change no cluster."""
    return min(n_samples // _SAMPLES_PER_STEP_SAVED, 2)


def transitions(
    evidence: sparse.csr_array, n_neighbors: int, *, one_sided: float | None = _ONE_SIDED
) -> sparse.csr_array:
    """The chances of each step. An edge weighs by the later of its two ranks.

    To that comes `one_sided` times the weight of its own rank. With None, only that rank counts.
    """
    return _chances(_ranked(evidence, n_neighbors), n_neighbors, one_sided)


def _ranked(evidence: sparse.csr_array, n_neighbors: int) -> np.ndarray:
    """Where each sample can step to, by the evidence that it gives and gets."""
    n = evidence.shape[0]
    lists = np.empty((n, len(_rank_weights(n_neighbors, n))), np.int32)

    def rank_part(part: slice) -> None:
        forth = row_range(evidence, part)
        back = (evidence if forth.shape[0] == n else evidence[:, part]).T.tocsr()

        def rank(rows: slice) -> None:
            both = [row_range(side, rows) for side in (forth, back)]
            lists[part][rows] = largest_sums(both, (1, _RETURNED), lists.shape[1])[0]

        thread_map(rank, blocks(forth.shape[0], row_blocks(n)[0].stop))

    n_parts = min(n // _ROWS_PER_PART * 2, _MAX_PARTS) or 1
    thread_map(rank_part, blocks(n, -(-n // n_parts)))
    return lists


def _chances(lists: np.ndarray, n_neighbors: int, one_sided: float | None) -> sparse.csr_array:
    weights = _rank_weights(n_neighbors, n := len(lists))
    chances, by_return = np.empty(lists.shape, np.float32), np.append(weights, np.float32(0))

    def weigh(rows: slice) -> None:
        block = weights * (lists[rows] >= 0)
        if one_sided is not None:
            back = by_return.take(returned_ranks(lists, np.arange(rows.start, rows.stop)))
            block = np.minimum(block, back) + np.float32(one_sided) * block
        chances[rows] = _as_shares(block)

    thread_map(weigh, row_blocks(n))
    return as_sparse(lists, chances, copy=False)


def _as_shares(block: np.ndarray) -> np.ndarray:
    block /= np.maximum(block.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    return block


def n_remembered(n_samples: int) -> int:
    """The samples that a short walk keeps track of. Among many, the rest hardly change a rank.

    It falls so slowly that more samples never take less time.
    """
    count = round(LIST_LENGTH * (_MAX_FULLY_REMEMBERED / n_samples) ** (2 / 3))
    return min(max(count, _MIN_REMEMBERED), LIST_LENGTH)


def n_fused(n_samples: int) -> int:
    """The ranks of each view that are fused."""
    return min(2 * n_remembered(n_samples), LIST_LENGTH)


def short_walks(steps: sparse.csr_array) -> sparse.csr_array:
    """The root of each walk's share of time at the samples it visits most, in its first steps."""
    count = n_remembered(steps.shape[0])
    shares = sparse.eye_array(steps.shape[0], dtype=np.float32, format="csr")
    for step in range(1, _SHORT_STEPS - _steps_saved(steps.shape[0]) + 1):
        visited, visits = largest_products(steps, shares, count, diagonal=1 / step)
        del shares
        thread_map(_as_shares, [visits[rows] for rows in row_blocks(len(visits))])
        shares = as_sparse(visited, visits, copy=False)
        del visited, visits
    np.sqrt(shares.data, out=shares.data)
    return shares


def largest_overlaps(
    walks: sparse.csr_array, count: int = LIST_LENGTH
) -> tuple[np.ndarray, np.ndarray]:
    """For each sample, the others whose short walks overlap most with its own, and by how much."""
    # A hub would link all its visitors in pairs, at a cost that grows with their square.
    visitors = transposed(walks, _MAX_VISITORS)
    return largest_products(walks, visitors, count, diagonal=-np.inf)


def long_overlaps(steps: sparse.csr_array, order: np.ndarray) -> np.ndarray:
    """The overlap of every pair's long walks. Row i of `steps` is row order[i] of the result."""
    n = len(order)
    system = (-_CONTINUATION * steps).toarray()
    system -= _BACKGROUND
    system.flat[:: n + 1] += 1
    panels = blocks(n, _ROWS_PER_PANEL)
    with one_blas_thread():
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
    """What walks follow. Its row i is the sample at `order[i]`."""

    lists: np.ndarray
    wide: sparse.csr_array  # the evidence of the views' whole lists, whatever K is
    n_neighbors: int
    order: np.ndarray

    @classmethod
    def of(
        cls, evidence: sparse.csr_array, wide: sparse.csr_array, n_neighbors: int, order: np.ndarray
    ) -> Self:
        return cls(spilled(_ranked(evidence, n_neighbors)), wide, n_neighbors, order)

    @classmethod
    def of_lists(cls, lists: np.ndarray, n_neighbors: int) -> Self:
        n = len(lists)
        order = local_order(lists) if n > MIN_REORDERED else np.arange(n)
        lists = reordered(lists, order)
        evidence, wide = (evidence_matrix(lists, k) for k in (n_neighbors, WIDE_K))
        return cls.of(evidence, wide, n_neighbors, order)

    def steps(self, one_sided: float = _ONE_SIDED) -> sparse.csr_array:
        """As `transitions` gives them."""
        return _chances(self.lists, self.n_neighbors, one_sided)
