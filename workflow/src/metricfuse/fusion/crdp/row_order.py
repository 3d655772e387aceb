"""Order the rows of the kernel matrices so that each gathers what the last few left in cache."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from metricfuse._core.simd import kernel

# This many rows of S gather about as much of a panel as the fastest cache holds.
_WINDOW = 16
# More neighbours than this would cost time and say little more about where a sample lies.
_MAX_NEIGHBORS = 32
_PLACED = -(2**30)


def shared_neighbor_order(neighbors: Sequence[np.ndarray]) -> np.ndarray:
    """All samples, each the one whose neighbours the few before it have listed most fully."""
    n = len(neighbors[0])
    # A sample as a neighbour in one view is not the same row of memory as in another.
    lists = np.hstack(
        [view[:, :_MAX_NEIGHBORS] + number * n for number, view in enumerate(neighbors)],
        dtype=np.uint32,
        casting="unsafe",
    )
    starts = np.arange(n + 1) * lists.shape[1]
    entries = (np.ones(lists.size, bool), lists.ravel(), starts)
    listers = sparse.csr_array(entries, shape=(n, len(neighbors) * n)).tocsc()
    return _greedy_order(lists, listers.indptr.astype(np.uint32), listers.indices.astype(np.uint32))


@kernel
def _greedy_order(lists: np.ndarray, starts: np.ndarray, listers: np.ndarray) -> np.ndarray:
    n = len(lists)
    order = np.empty(n, np.intp)
    cached_neighbors = np.zeros(n, np.int32)
    uses_in_window = np.zeros(len(starts), np.int32)
    for place in range(n):
        most = np.int32(_PLACED)
        for sample in range(n):
            most = max(most, cached_neighbors[sample])
        best = 0
        while cached_neighbors[np.uintp(best)] != most:
            best += 1
        order[place], cached_neighbors[best] = best, _PLACED
        for neighbor in lists[best]:
            uses_in_window[neighbor] += 1
            if uses_in_window[neighbor] == 1:
                for lister in listers[starts[neighbor] : starts[neighbor + 1]]:
                    cached_neighbors[lister] += 1
        if place < _WINDOW:
            continue
        for neighbor in lists[order[place - _WINDOW]]:
            uses_in_window[neighbor] -= 1
            if uses_in_window[neighbor] == 0:
                for lister in listers[starts[neighbor] : starts[neighbor + 1]]:
                    cached_neighbors[lister] -= 1
    return order
