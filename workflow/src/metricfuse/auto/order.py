"""Order samples by a hash of their data, so that the order they came in decides nothing."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from metricfuse.auto.kernels import row_hashes, scrambled
from metricfuse.auto.lists import row_blocks
from metricfuse.fusion.partial import PartialView
from metricfuse.graph.views import View
from metricfuse.parallel import blocks

_ENTRIES_PER_BLOCK = 2**22
_LIST_ROUNDS = 3


def sample_hashes(view: View) -> np.ndarray:
    """A number for each sample that does not depend on where any sample stands."""
    if view.metric == "neighbors":
        return _hashes_from_lists(view.matrix)
    parts = []
    for rows in blocks(view.n_samples, max(_ENTRIES_PER_BLOCK // view.matrix.shape[1], 256)):
        block = sparse.csr_array(view.matrix[rows], dtype=np.float64)
        parts.append(row_hashes(block.indptr, block.indices, block.data, view.holds_features))
    return np.concatenate(parts)


def content_order(
    views: Sequence[PartialView], hashes: Sequence[np.ndarray], n_samples: int, seed: int
) -> np.ndarray:
    """The positions of all samples, in a seeded order. Lots are drawn among identical ones."""
    keys = np.full(n_samples, seed, np.uint64)
    for partial, for_view in zip(views, hashes, strict=True):
        keys[partial.rows] += scrambled(for_view)
    return np.lexsort((np.random.default_rng(seed).permutation(n_samples), scrambled(keys)))


def _hashes_from_lists(lists: np.ndarray) -> np.ndarray:
    """Positions mean nothing, so a sample is known by whom it lists and who lists it, and where."""
    ranks = scrambled(np.arange(lists.shape[1], dtype=np.uint64))
    hashes = np.zeros(len(lists) + 1, np.uint64)  # The last one takes the padding.
    for _ in range(_LIST_ROUNDS):
        previous, hashes = hashes, scrambled(hashes)
        for rows in row_blocks(len(lists)):
            hashes[rows] += scrambled(previous[lists[rows]] + ranks).sum(axis=1)
            np.add.at(hashes, lists[rows].ravel(), scrambled(previous[rows, None] - ranks).ravel())
    return hashes[:-1]
