"""Groups of identical samples that are too many for one list.

An index would give them all the same list, and walks would pile up on those few.
"""

import numpy as np

from metricfuse.data.view import View
from metricfuse.neighbors.order import sample_hashes


class Crowds:
    def __init__(self, points: np.ndarray) -> None:
        hashes = sample_hashes(View(points))
        _, self._groups, self._sizes = np.unique(hashes, return_inverse=True, return_counts=True)
        self._members = np.argsort(self._groups, kind="stable")
        self._starts = self._sizes.cumsum() - self._sizes

    def spread(self, rows: np.ndarray, lists: np.ndarray, distances: np.ndarray) -> None:
        """Let each member list others from all over its group, or none if that is everyone."""
        count = lists.shape[1]
        for place in np.flatnonzero(self._sizes[self._groups[rows]] > count):
            sample = rows[place]
            group = self._groups[sample]
            members = self._members[self._starts[group] :][: self._sizes[group]]
            drawn = np.random.default_rng(sample).choice(len(members) - 1, count, replace=False)
            others = members[drawn + (members[drawn] >= sample)]
            lists[place], distances[place] = others if len(self._sizes) > 1 else -1, 0
