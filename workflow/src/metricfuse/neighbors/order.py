"""Order samples by a hash of their data, so that the order they came in decides nothing."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix
from metricfuse._core.parallel import blocks, thread_map
from metricfuse._core.spill import release
from metricfuse.data.view import View, ViewSet
from metricfuse.neighbors import kernels

_ENTRIES_PER_BLOCK = 2**20
_LIST_ROUNDS = 3


def sample_hashes(view: View) -> np.ndarray:
    """A number for each sample that does not depend on where any sample stands."""
    matrix = view.matrix
    if view.kind == "neighbors":
        # Positions mean nothing, so a sample is known by its place in the graph.
        hashes = np.zeros(len(matrix) + 1, np.uint64)
        for _ in range(_LIST_ROUNDS):
            hashes = kernels.list_hashes(matrix, hashes)
        return hashes[:-1]
    return _row_hashes(matrix, by_column=view.holds_features, exact=False)


def _row_hashes(matrix: Matrix, *, by_column: bool, exact: bool) -> np.ndarray:
    if sparse.issparse(matrix):
        parts = matrix.indptr, matrix.indices, matrix.data
        return kernels.sparse_row_hashes(*parts, by_column, exact)

    def hashes_of(rows: slice) -> np.ndarray:
        block = np.ascontiguousarray(matrix[rows], np.float64)
        return kernels.dense_row_hashes(block, by_column, exact)

    size = max(_ENTRIES_PER_BLOCK // matrix.shape[1], 1)
    hashes = np.concatenate(thread_map(hashes_of, blocks(len(matrix), size)))
    release()
    return hashes


def content_order(
    rows: Sequence[np.ndarray], hashes: Sequence[np.ndarray], n_samples: int, seed: int
) -> np.ndarray:
    """The positions of all samples, in a seeded order. Lots are drawn among identical ones.

    Each view gives the positions of its samples, and their hashes.
    """
    keys = np.full(n_samples, seed, np.uint64)
    for positions, for_view in zip(rows, hashes, strict=True):
        keys[positions] += kernels.scrambled(for_view)
    lots = np.random.default_rng(seed).permutation(n_samples)
    return np.lexsort((lots, kernels.scrambled(keys)))


def duplicates(views: ViewSet) -> np.ndarray:
    """For each sample, the position of the first that is identical to it in every view."""
    keys = np.zeros(views.n_samples, np.uint64)
    for view in views:
        # Lists cannot show that two samples are identical, and a saved model keeps only features.
        is_blind = view.kind == "neighbors" or not view.matrix.shape[1]
        own = view.rows.astype(np.uint64) if is_blind else _exact_hashes(view)
        keys[view.rows] = kernels.scrambled(keys[view.rows] + kernels.scrambled(own))
    _, first, groups = np.unique(keys, return_index=True, return_inverse=True)
    return first[groups]


def _exact_hashes(view: View) -> np.ndarray:
    return _row_hashes(view.matrix, by_column=True, exact=True)
