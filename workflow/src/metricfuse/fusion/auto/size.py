"""Choose K, the size of a neighbourhood, from a view's lists."""

import numpy as np

from metricfuse._core.parallel import thread_map
from metricfuse.data.lists import as_sparse
from metricfuse.neighbors.sparse_rows import row_blocks

_SMALLEST_NEIGHBORHOOD = 3
_PLATEAU = 0.02


def neighborhood_size(lists: np.ndarray) -> int:
    """K: the depth at which the largest share of neighbours is mutual, beyond chance.

    A list is most mutual when it just spans a group, so this finds classes of 4 as well as of 40.
    """
    n, length = lists.shape
    ranks = as_sparse(lists, np.arange(1, length + 1))
    # A pair turns mutual at the later of its ranks, which has the smaller inverse.
    ranks.data = 1 / ranks.data
    returned = ranks.T.tocsr()

    def by_depth(rows: slice) -> np.ndarray:
        depths = np.rint(1 / ranks[rows].minimum(returned[rows]).data).astype(np.intp)
        return np.bincount(depths, minlength=length + 1)[1:]

    mutual = np.sum(thread_map(by_depth, row_blocks(n)), axis=0).cumsum()
    listed = np.maximum((lists >= 0).sum(axis=0).cumsum(), 1)
    chance = listed / (n * max(n - 1, 1))
    excess = (mutual / listed - chance) / np.maximum(1 - chance, 1e-9)
    candidates = excess[_SMALLEST_NEIGHBORHOOD - 1 : min(listed.argmax() + 1, n // 2)]
    if not len(candidates):
        return _SMALLEST_NEIGHBORHOOD
    # On a plateau the peak is an accident, and the group reaches to the plateau's end.
    is_high = candidates >= candidates.max() - _PLATEAU
    return _SMALLEST_NEIGHBORHOOD + int(np.flatnonzero(is_high)[-1])
