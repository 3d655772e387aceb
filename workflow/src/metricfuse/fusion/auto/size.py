"""Choose K, the size of a neighbourhood, from a view's lists."""

import numpy as np

from metricfuse.neighbors.sparse_rows import returned_ranks

_SMALLEST_NEIGHBORHOOD = 3
_PLATEAU = 0.02
_MAX_ROWS = 20_000


def neighborhood_size(lists: np.ndarray) -> int:
    """K: the depth at which the largest share of neighbours is mutual, beyond chance.

    A list is most mutual when it just spans a group, so this finds classes of 4 as well as of 40.
    """
    n, length = lists.shape
    rows = np.arange(0, n, -(-n // _MAX_ROWS))
    # A pair turns mutual at the later of its ranks.
    depths = np.maximum(returned_ranks(lists, rows), np.arange(length))
    mutual = np.bincount(depths.ravel(), minlength=length + 1)[:length].cumsum()
    listed = np.maximum((lists[rows] >= 0).sum(axis=0).cumsum(), 1)
    chance = listed / (len(rows) * max(n - 1, 1))
    excess = (mutual / listed - chance) / np.maximum(1 - chance, 1e-9)
    candidates = excess[_SMALLEST_NEIGHBORHOOD - 1 : min(listed.argmax() + 1, n // 2)]
    if not len(candidates):
        return _SMALLEST_NEIGHBORHOOD
    # On a plateau the peak is an accident, and the group reaches to the plateau's end.
    is_high = candidates >= candidates.max() - _PLATEAU
    return _SMALLEST_NEIGHBORHOOD + int(np.flatnonzero(is_high)[-1])
