"""What a rank says about a pair of samples, and the sum of that over views."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from metricfuse._core.parallel import thread_map
from metricfuse.data.lists import LIST_LENGTH, as_sparse, renumbered
from metricfuse.neighbors.sparse_rows import largest_entries, row_blocks

# Ranks beyond this many neighbourhoods say nothing.
_REACH = 10
# A view with no weight still counts for the samples that have no other.
_LAST_RESORT = 1e-6


class Rankings(NamedTuple):
    lists: Sequence[np.ndarray]  # one view's sets of lists, of equal weight
    rows: np.ndarray  # whose lists they are
    columns: np.ndarray  # what the positions in the lists stand for


def decay_length(size: int) -> float:
    """The number of ranks over which a neighbour loses most of its importance."""
    return 1 + size / 10


def rank_evidence(length: int, size: int, n_candidates: int) -> np.ndarray:
    """log(far / rank) for ranks 1 to `length`. The offset keeps rank 1 from dwarfing the rest."""
    far, offset = min(_REACH * size, n_candidates), decay_length(size)
    return np.maximum(np.log((far + offset) / (np.arange(1, length + 1) + offset)), 0)


def evidence_matrix(lists: np.ndarray, size: int) -> sparse.csr_array:
    return as_sparse(lists, rank_evidence(lists.shape[1], size, len(lists)))


def summed_evidence(
    views: Sequence[Rankings], weights: np.ndarray, size: int, shape: tuple[int, int]
) -> sparse.csr_array:
    """The weighted sum of the views' evidence, for the best-supported pairs of each row.

    `weights` has one for each view, or a row of them for each row. Each sum is divided by the root
    of the weight of the views that hold both samples, so that a sample is neither passed over nor
    preferred for the views it lacks.
    """
    has_row, has_column = (np.zeros((length, len(views)), np.float32) for length in shape)
    for number, view in enumerate(views):
        has_row[view.rows, number] = has_column[view.columns, number] = 1
    weighted = np.atleast_2d(weights).any(axis=0)
    if not (has_row[:, weighted].any(axis=1).all() and has_column[:, weighted].any(axis=1).all()):
        weights = np.maximum(weights, _LAST_RESORT)
    weights = np.broadcast_to(weights, has_row.shape)
    is_complete = has_row.all() and has_column.all()
    places = np.full((len(views), shape[0]), -1)
    for view, for_view in zip(views, places, strict=True):
        for_view[view.rows] = np.arange(len(view.rows))

    def block_of(rows: slice) -> sparse.csr_array:
        total = sparse.csr_array((rows.stop - rows.start, shape[1]), dtype=np.float32)
        for view, weight, for_view in zip(views, weights[rows].T, places[:, rows], strict=True):
            for lists in view.lists:
                values = weight[:, None] * rank_evidence(lists.shape[1], size, len(view.columns))
                block = np.where(for_view[:, None] >= 0, lists[for_view], -1)
                total += as_sparse(renumbered(block, view.columns), values, shape[1])
        if not is_complete:
            pairs = total.tocoo()
            shared = has_row[rows][pairs.row] * has_column[pairs.col]
            total.data /= np.sqrt((shared * weights[rows][pairs.row]).sum(axis=1))
        return as_sparse(*largest_entries(total, LIST_LENGTH), shape[1])

    return sparse.vstack(thread_map(block_of, row_blocks(shape[0])), format="csr")
