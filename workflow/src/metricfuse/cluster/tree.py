"""The consensus of an ensemble, as a tree whose cuts give any number of nested clusters.

The linkage is written here because SciPy's cannot weigh its leaves, nor join the smallest first.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from metricfuse._core.compiler import kernel
from metricfuse._core.memory import require_memory
from metricfuse._core.parallel import thread_map
from metricfuse.cluster.comparison import adjusted_pairs
from metricfuse.cluster.ensemble import Ensemble
from metricfuse.neighbors.sparse_rows import row_blocks

# No stray must take a cluster. So groups are joined first while they are below this, the root of
# the samples over the divisor, or half of their part at the highest resolution.
MIN_CLUSTER, _STRAY_DIVISOR = 3, 6


@dataclass(frozen=True, eq=False)
class Tree:
    """In the order of `places`, each cluster of each cut is one stretch of leaves."""

    places: np.ndarray
    splits: np.ndarray  # from the root on: where a stretch starts, is split, and stops
    apart: np.ndarray  # for each two leaves, the share of the partitions that part them

    @classmethod
    def of(cls, ensemble: Ensemble) -> Self:
        sizes, n = ensemble.coarse.sizes, len(ensemble.coarse.sizes)
        require_memory(12 * n**2, f"the consensus on {n:,} groups of samples")
        labels = np.ascontiguousarray(ensemble.partitions.reshape(-1, n).T, np.uint16)
        apart = np.empty((n, n), np.float32)
        thread_map(lambda rows: _parted_shares(labels[rows], labels, apart[rows]), row_blocks(n))
        finest = np.mean([np.bincount(run, sizes)[run] for run in ensemble.partitions[-1]], axis=0)
        least = np.maximum(finest / 2, max(MIN_CLUSTER, sizes.sum() ** 0.5 / _STRAY_DIVISOR))
        merges = _average_linkage(apart.copy(), sizes.copy(), least).tolist()
        lengths, joined = [1] * n, []
        for kept, other in merges:
            joined.append((kept, other, lengths[kept], lengths[other]))
            lengths[kept] += lengths[other]
        places, splits = [0] * n, []
        for kept, other, first, second in reversed(joined):
            places[other] = places[kept] + first
            splits.append((places[kept], places[other], places[other] + second))
        return cls(np.array(places), np.array(splits, np.intp).reshape(-1, 3), apart)

    def cut(self, count: int) -> np.ndarray:
        """Each leaf's cluster."""
        return np.searchsorted(np.sort(self.splits[: count - 1, 1]), self.places, "right")

    def smaller_part(self, count: int, sizes: np.ndarray) -> np.ndarray:
        """The leaves that are set apart as one cluster fewer becomes so many."""
        start, middle, stop = self.splits[count - 2]
        order = np.argsort(self.places)
        return min(order[start:middle], order[middle:stop], key=lambda part: sizes[part].sum())

    def agreement(self, ensemble: Ensemble) -> np.ndarray:
        """Row k - 1 has the adjusted Rand index of k clusters, by resolution and resample."""
        order, partitions = np.argsort(self.places), ensemble.partitions
        runs, sizes = partitions.reshape(-1, len(order))[:, order], ensemble.coarse.sizes[order]
        runs = np.vstack([runs, np.zeros_like(runs[:1])])  # This one holds all pairs.
        parted = _pairs_parted(np.ascontiguousarray(runs), sizes, self.splits).cumsum(axis=0)
        parted = np.vstack([np.zeros(len(runs)), parted])
        both = (sizes * (sizes - 1)).clip(0).sum() / 2 + parted[-1] - parted
        found = adjusted_pairs(both[:, :-1], both[:, -1:], both[0, :-1], both[0, -1])
        return found.reshape(len(order), *partitions.shape[:2])

    def modularity(self, ensemble: Ensemble) -> np.ndarray:
        """Row k - 1 has that of k clusters."""
        order, network = np.argsort(self.places), ensemble.coarse
        links = network.links[order][:, order].toarray()
        below, total = np.append(0, network.degrees[order].cumsum()), network.degrees.sum() or 1
        start, middle, stop = below[self.splits.T] / total
        across = np.array([links[a:b, b:c].sum() for a, b, c in self.splits.tolist()])
        return np.append(0, 2 * np.cumsum((middle - start) * (stop - middle) - across / total))


@kernel
def _parted_shares(some: np.ndarray, labels: np.ndarray, shares: np.ndarray) -> None:
    for first in range(len(some)):
        for second in range(len(labels)):
            count = np.uint16(0)
            for run in range(labels.shape[1]):
                count = np.uint16(count + (some[first, run] != labels[second, run]))
            shares[first, second] = count / labels.shape[1]


@kernel
def _average_linkage(apart: np.ndarray, sizes: np.ndarray, min_sizes: np.ndarray) -> np.ndarray:
    """For each merge, the leaf that goes on to stand for both groups, and the other."""
    n = len(sizes)
    merges, nearest = np.zeros((n - 1, 2), np.intp), np.zeros(n, np.intp)
    for leaf in range(n):
        apart[leaf, leaf], nearest[leaf] = np.inf, leaf
    for merge in range(n - 1):
        kept, least = 0, np.inf
        for leaf in range(n):
            if sizes[leaf] < min(min_sizes[leaf], least):
                kept, least = leaf, sizes[leaf]
        if least < np.inf:
            nearest[kept] = _place_of_least(apart[kept])
        else:
            for leaf in range(n):
                if sizes[leaf] < np.inf:
                    if nearest[leaf] == leaf:  # Not known.
                        nearest[leaf] = _place_of_least(apart[leaf])
                    if apart[leaf, nearest[leaf]] < least:
                        kept, least = leaf, apart[leaf, nearest[leaf]]
        other = nearest[kept]
        share = sizes[other] / (sizes[kept] + sizes[other])
        for leaf in range(n):
            mean = (1 - share) * apart[kept, leaf] + share * apart[other, leaf]
            apart[kept, leaf] = apart[leaf, kept] = mean
            apart[leaf, other] = np.inf
            if nearest[leaf] == kept or nearest[leaf] == other:
                nearest[leaf] = leaf
        min_sizes[kept] += share * (min_sizes[other] - min_sizes[kept])
        sizes[kept], sizes[other] = sizes[kept] + sizes[other], np.inf
        merges[merge, 0], merges[merge, 1] = kept, other
    return merges


@kernel
def _place_of_least(values: np.ndarray) -> int:
    best = 0
    for place in range(len(values)):
        if values[place] < values[best]:
            best = place
    return best


@kernel
def _pairs_parted(runs: np.ndarray, sizes: np.ndarray, splits: np.ndarray) -> np.ndarray:
    """For each split and run, the pairs of samples that the run joins and the split parts."""
    found, counts = np.zeros((len(splits), len(runs))), np.zeros(len(sizes))
    for run in range(len(runs)):
        labels = runs[run]
        for split in range(len(splits)):
            start, middle, stop = splits[split, 0], splits[split, 1], splits[split, 2]
            for leaf in range(start, middle):
                counts[labels[leaf]] += sizes[leaf]
            for leaf in range(middle, stop):
                found[split, run] += counts[labels[leaf]] * sizes[leaf]
            for leaf in range(start, middle):
                counts[labels[leaf]] = 0
    return found
