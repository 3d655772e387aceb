"""How far neighbour lists agree with each other and with the clusters. No labels are used."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from metricfuse.data.lists import compacted

DEPTH = 10
# Samples are in a random order, so the first few thousand are a fair sample.
_MOST_ROWS = 5000
_STANDARD_ERRORS = 3
_FEWEST_PAIRS = 200


class Overlap(NamedTuple):
    share: float  # of one list's nearest that the other lists too; NaN if they cannot be compared
    chance: float
    pairs: int

    @property
    def above_chance(self) -> float:
        """0 for unrelated lists and 1 for equal ones."""
        return (self.share - self.chance) / (1 - self.chance)

    @property
    def is_chance(self) -> bool:
        # Neighbours are mostly mutual, so only half of the pairs count as independent.
        error = np.sqrt(2 * self.chance * (1 - self.chance) / max(self.pairs, 1))
        return bool(self.share < self.chance + _STANDARD_ERRORS * error)


def overlap(first: np.ndarray, second: np.ndarray, second_depth: int = DEPTH) -> Overlap:
    """Compare two sets of lists among the samples that both hold."""
    common = (first[:, 0] >= 0) & (second[:, 0] >= 0)
    rows = np.flatnonzero(common)[:_MOST_ROWS]
    a, b = (
        compacted(lists, (lists >= 0) & common[lists])[:, : min(depth, common.sum() // 4)]
        for lists, depth in ((first[rows], DEPTH), (second[rows], second_depth))
    )
    lengths = np.array([(a >= 0).sum(axis=1), (b >= 0).sum(axis=1)])
    pairs = int(lengths.min(axis=0).sum())
    if pairs == 0:
        return Overlap(np.nan, np.nan, 0)
    hits = ((a[:, :, None] == b[:, None]) & (a[:, :, None] >= 0)).sum()
    expected = lengths.prod(axis=0).sum() / (common.sum() - 1)
    return Overlap(float(hits / pairs), float(expected / pairs), pairs)


def overlaps(lists: Sequence[np.ndarray]) -> list[list[Overlap]]:
    count = len(lists)
    found = {(a, b): overlap(lists[a], lists[b]) for a in range(count) for b in range(a + 1)}
    return [[found[max(a, b), min(a, b)] for b in range(count)] for a in range(count)]


def cluster_support(positions: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """For each cluster, how far above chance its members' nearest stay inside it, or NaN."""
    present = positions[:, 0] >= 0
    sizes = np.bincount(clusters[present], minlength=clusters.max() + 1)
    nearest = positions[:, :DEPTH]
    counted = (nearest >= 0) & (np.arange(nearest.shape[1]) < sizes[clusters, None] - 1)
    inside = counted & (clusters[nearest] == clusters[:, None])
    hits, tries = (np.bincount(clusters, flags.sum(axis=1)) for flags in (inside, counted))
    with np.errstate(invalid="ignore", divide="ignore"):
        chance = (sizes - 1) / (present.sum() - 1)
        return (hits / tries - chance) / (1 - chance)


def share_inside_by_rank(positions: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """The share of first, second, ... neighbours that lie in the sample's own cluster."""
    listed = positions >= 0
    inside = (listed & (clusters[positions] == clusters[:, None])).sum(axis=0)
    ranks = listed.any(axis=0)
    return inside[ranks] / listed.sum(axis=0)[ranks]


def unrelated_views(view_neighbors: np.ndarray) -> list[int]:
    """The views that agree with no other beyond chance, though there are samples enough to tell."""
    unrelated = []
    for view, row in enumerate(overlaps(list(view_neighbors))):
        others = [o for other, o in enumerate(row) if other != view and o.pairs >= _FEWEST_PAIRS]
        if others and all(other.is_chance for other in others):
            unrelated.append(view)
    return unrelated
