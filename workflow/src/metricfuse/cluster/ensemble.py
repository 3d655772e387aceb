"""Many partitions of one graph: of several resamples, each at a ladder of resolutions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from metricfuse._core.parallel import thread_map
from metricfuse.cluster.comparison import adjusted_pairs, contingency
from metricfuse.cluster.leiden import Network, compact, ladder, leiden, polished

_LOWEST_RESOLUTION, _HIGHEST_RESOLUTION, _RUNGS_PER_DOUBLING = 1 / 16, 32, 2
_RESAMPLED_SHARE = 0.8
# A sample that is left out hardly moves the others, but still gets a cluster from its links.
_LEFT_OUT = 1e-3
# Few samples are cheap to resample, and their partitions vary most.
MIN_RESAMPLES, _MAX_RESAMPLES, _RESAMPLED_IN_ALL = 10, 40, 12_000
# A larger graph is first cut into fragments, at so many times the highest resolution.
_MAX_WHOLE, _FINER = 2000, 4
_MAX_FRAGMENTS = 3000
_HIGHEST_FOR_SPECIMENS = 2


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Its leaves are the nodes of the network or, if those are many, small fragments of them."""

    network: Network
    leaves: np.ndarray  # that of each node
    coarse: Network  # of the leaves
    resolutions: np.ndarray
    is_drawn: np.ndarray  # resamples x nodes
    partitions: np.ndarray  # resolutions x resamples x leaves

    @classmethod
    def of(cls, network: Network, max_count: int, min_resamples: int, seed: int) -> Self:
        """`max_count` is the most clusters that will be asked for."""
        n, random = len(network.sizes), np.random.default_rng(seed)
        # A resolution gives at least twice as many clusters, if the graph can be cut at all.
        highest = max(_HIGHEST_RESOLUTION, max_count / 2)
        n_rungs = int(np.ceil(_RUNGS_PER_DOUBLING * np.log2(highest / _LOWEST_RESOLUTION))) + 1
        resolutions = _LOWEST_RESOLUTION * 2 ** (np.arange(n_rungs) / _RUNGS_PER_DOUBLING)
        leaves = _fragments(network, _FINER * highest, max_count)
        count = max(min(_RESAMPLED_IN_ALL // n, _MAX_RESAMPLES), MIN_RESAMPLES, min_resamples)
        is_drawn = np.array([random.permutation(n) < _RESAMPLED_SHARE * n for _ in range(count)])
        seeds = random.integers(2**62, size=(count, n_rungs))

        def partitions_of(number: int) -> np.ndarray:
            own = _resampled(network, is_drawn[number]).contracted(leaves)
            return ladder(own, resolutions, seeds[number], _RUNGS_PER_DOUBLING)

        partitions = np.stack(thread_map(partitions_of, range(count)), axis=1)
        return cls(network, leaves, network.contracted(leaves), resolutions, is_drawn, partitions)

    def of_specimens(self, specimens: np.ndarray, seed: int) -> Self:
        """At low resolutions, each of these groups of leaves is drawn and placed as one sample."""
        between = Network.of(self.coarse.contracted(specimens).links)
        own = self.of(between, 0, len(self.is_drawn), seed)
        low = slice(np.searchsorted(self.resolutions, _HIGHEST_FOR_SPECIMENS, "right"))
        partitions = self.partitions.copy()
        partitions[low] = own.partitions[low, : len(self.is_drawn)][..., own.leaves[specimens]]
        return replace(self, partitions=partitions)

    def agreement(self, groups: np.ndarray) -> np.ndarray:
        """The adjusted Rand index of a partition of the leaves, by resolution and resample."""
        (runs, totals), sizes = self._numbered_apart, self.coarse.sizes
        cells, places = np.unique(runs * len(groups) + groups, return_inverse=True)
        shared = np.bincount(places.ravel(), np.tile(sizes, len(runs)), len(cells))
        # Each leaf's samples are paired with all the others that lie with them.
        alike = shared[places], np.bincount(groups, sizes)[groups], totals[runs]
        pairs = (((own - 1) * sizes).sum(axis=-1) for own in (*alike, sizes.sum()))
        return adjusted_pairs(*pairs).reshape(self.partitions.shape[:2])

    def recovery(self, members: np.ndarray) -> np.ndarray:
        """The Jaccard index of some leaves with their best match, by resolution and resample."""
        runs, totals = self._numbered_apart
        sizes = self.coarse.sizes[members]
        shared = np.bincount(runs[:, members].ravel(), np.tile(sizes, len(runs)))[runs[:, members]]
        found = shared / (totals[runs[:, members]] + sizes.sum() - shared)
        return found.max(axis=1).reshape(self.partitions.shape[:2])

    @cached_property
    def _numbered_apart(self) -> tuple[np.ndarray, np.ndarray]:
        """All partitions, with a number of its own for each part, and the parts' sizes."""
        runs = self.partitions.reshape(-1, len(self.coarse.sizes))
        counts = runs.max(axis=1, keepdims=True) + 1
        runs = runs + counts.cumsum(axis=0) - counts
        return runs, np.bincount(runs.ravel(), np.tile(self.coarse.sizes, len(runs)))

    def of_nodes(self, groups: np.ndarray, rung: int) -> np.ndarray:
        """A partition of the leaves for the nodes, after those on a border have chosen a side."""
        labels = groups[self.leaves]
        moved = polished(self.network, labels, self.resolutions[rung])
        if len(groups) == len(labels):  # The consensus places those with little say better.
            moved = np.where(self.network.sizes < 1, labels, moved)
        return moved if np.bincount(moved, minlength=groups.max() + 1).all() else labels

    def confidence(self, labels: np.ndarray, rungs: np.ndarray) -> np.ndarray:
        """For each node, the share of the resamples in which it keeps its label.

        Each resample's partition is that on its rung. A part takes its members' commonest label.
        """

        def is_kept(number: int) -> np.ndarray:
            parts = self.partitions[rungs[number], number, self.leaves]
            if len(self.coarse.sizes) < len(parts):
                own = _resampled(self.network, self.is_drawn[number])
                parts = compact(polished(own, parts, self.resolutions[rungs[number]]))
            return contingency(parts, labels, self.network.sizes).argmax(axis=1)[parts] == labels

        return np.mean(thread_map(is_kept, range(len(rungs))), axis=0)


def _resampled(network: Network, is_drawn: np.ndarray) -> Network:
    return network.weighted(np.where(is_drawn, 1, _LEFT_OUT))


def _fragments(network: Network, resolution: float, max_count: int) -> np.ndarray:
    nodes = np.arange(len(network.sizes))
    if len(nodes) <= _MAX_WHOLE:
        return nodes
    found, most = leiden(network, resolution, -1, 1), max(_MAX_FRAGMENTS, 3 * max_count)
    if found.max() >= most:
        coarse, joined = network.contracted(found), np.arange(found.max() + 1)
        while joined.max() >= most and (resolution := resolution / 2**0.5) > 1:
            joined = leiden(coarse, resolution, -1, 1)
        found = joined[found]
    if (count := found.max() + 1) < max_count:
        return nodes
    # Only a graph in countless pieces has more, and those that are numbered alike lie close.
    return found * most // count if count > most else found
