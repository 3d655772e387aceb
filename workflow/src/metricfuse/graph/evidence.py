"""What a rank says about a pair of samples, and the sum of that over views."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from metricfuse._core.parallel import thread_map
from metricfuse.data.lists import LIST_LENGTH, as_sparse
from metricfuse.neighbors.sparse_rows import fixed_width, largest_entries, row_blocks

# Ranks beyond this many neighbourhoods say nothing.
_REACH = 10
# A view with no weight still counts for the samples that have no other.
_LAST_RESORT = 1e-6
_COVERAGE_POWER, _MIN_SAY, _COMPARED = 4, 0.01, 10


class Rankings(NamedTuple):
    lists: Sequence[np.ndarray]  # one view's sets of lists, of equal weight
    rows: np.ndarray  # whose lists they are, and what the positions in them stand for


def decay_length(n_neighbors: int) -> float:
    """The number of ranks over which a neighbour loses most of its importance."""
    return 1 + n_neighbors / 10


def say_of(coverage: np.ndarray, lists: np.ndarray) -> np.ndarray:
    """How far a sample counts, by the weight of the views that hold it, against its nearest's.

    One that lacks a view has links to groups that only this view parts, and would join them.
    """
    nearest = lists[:, :_COMPARED]
    around = np.where(nearest >= 0, coverage[nearest], 0).max(axis=1)
    shares = coverage / np.maximum(around, coverage).clip(1e-30)
    return np.maximum(shares**_COVERAGE_POWER, _MIN_SAY).astype(np.float32)


def rank_evidence(length: int, n_neighbors: int, n_candidates: int) -> np.ndarray:
    """log(far / rank) for ranks 1 to `length`. The offset keeps rank 1 from dwarfing the rest."""
    far, offset = min(_REACH * n_neighbors, n_candidates), decay_length(n_neighbors)
    return np.maximum(np.log((far + offset) / (np.arange(1, length + 1) + offset)), 0)


def evidence_matrix(lists: np.ndarray, n_neighbors: int) -> sparse.csr_array:
    """It may share the memory of `lists`, so nothing may sort it in place."""
    return as_sparse(lists, rank_evidence(lists.shape[1], n_neighbors, len(lists)), copy=False)


def summed_evidence(
    views: Sequence[Rankings], weights: np.ndarray, n_neighbors: int, length: int = LIST_LENGTH
) -> sparse.csr_array:
    return as_sparse(*summed_lists(views, weights, n_neighbors, length), copy=False)


def summed_lists(
    views: Sequence[Rankings], weights: np.ndarray, n_neighbors: int, length: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each sample, the best-supported others, and the weighted sum of the views' evidence.

    `weights` has one for each view, or a row of them for each sample. Each sum is divided by the
    root of the weight of the views that hold both samples, so that a sample is neither passed over
    nor preferred for the views it lacks.
    """
    n = 1 + max(int(view.rows.max()) for view in views)
    is_held, places = np.zeros((n, len(views)), np.float32), np.full((len(views), n), -1, np.int32)
    for number, view in enumerate(views):
        is_held[view.rows, number], places[number, view.rows] = 1, np.arange(len(view.rows))
    if not is_held[:, np.atleast_2d(weights).any(axis=0)].any(axis=1).all():
        weights = np.maximum(weights, _LAST_RESORT)
    weights, is_complete = np.broadcast_to(weights, is_held.shape), is_held.all()

    count = min(sum(x.shape[1] for view in views for x in view.lists), length, n)
    best, sums = np.empty((n, count), np.int32), np.empty((n, count), np.float32)

    def fill(rows: slice) -> None:
        all_columns, all_values = [], []
        for view, weight, for_view in zip(views, weights[rows].T, places[:, rows], strict=True):
            for lists in view.lists:
                block = lists[for_view]
                worth = rank_evidence(lists.shape[1], n_neighbors, len(lists)).astype(np.float32)
                is_listed = (block >= 0) & (for_view[:, None] >= 0)
                all_values.append(weight[:, None].astype(np.float32) * worth * is_listed)
                all_columns.append(np.maximum(block, 0) if len(lists) == n else view.rows[block])
        columns, values = np.hstack(all_columns, dtype=np.int32), np.hstack(all_values)
        if not is_complete:
            shared = (is_held[rows] * weights[rows]).astype(np.float32)
            held = sum(
                own[:, None] * has[columns] for own, has in zip(shared.T, is_held.T, strict=True)
            )
            np.divide(values, np.sqrt(held), out=values, where=values > 0)
        best[rows], sums[rows] = largest_entries(fixed_width(columns, values, n), count)

    thread_map(fill, row_blocks(n))
    return best, sums
