"""Which cuts of the consensus tree hold: the one to recommend, and the other levels."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from metricfuse.cluster.ensemble import Ensemble
from metricfuse.cluster.tree import MIN_CLUSTER, Tree
from metricfuse.graph.links import MIN_GROUP

STABLE = 0.8
# More than a few clusters must be firm, which so many cuts through a continuum seldom are.
FEW = 8
# Tiny parts need more, and so do those of a curve, whose links form a tree.
_VERY_STABLE, _TREE_LIKE = 0.88, 0.8
_STABLE_RUNGS, _LASTING_RUNGS = 3, 5
# Without modularity, a split that sets a few samples apart would nearly always win.
_MODULARITY_POWER = 0.5
# Where no count holds, the evidence is flat, and only a few parts are the same from run to run.
_SHAKY, _PARSIMONY = 0.7, 16
_RARE_SHARE, _DISTINCT = 0.01, 0.95
_MAX_LEVELS, _MIN_REFINEMENT = 4, 1.5


def best_mean(agreement: np.ndarray, n_rungs: int = _STABLE_RUNGS) -> np.ndarray:
    """The mean over the resamples and so many adjacent resolutions, where that is highest."""
    windows = np.lib.stride_tricks.sliding_window_view(agreement.mean(axis=-1), n_rungs, axis=-1)
    return windows.mean(axis=-1).max(axis=-1).clip(0, 1)


@dataclass(frozen=True, eq=False)
class Cuts:
    """The arrays have a value from 0 to 1 for each number of clusters, from 0 on."""

    stability: np.ndarray
    evidence: np.ndarray  # 0 for a number that is never recommended
    n_specimens: int  # the best of the firm cuts into tiny groups, or 0

    @classmethod
    def of(cls, tree: Tree, ensemble: Ensemble, agreement: np.ndarray, n_samples: int) -> Self:
        """`agreement` is the tree's."""
        counts = np.arange(n_samples + 2)
        stability, evidence = np.zeros((2, len(counts)))
        # Identical samples are stable by themselves, and so are a few cells of a grid of ratings.
        n_distinct = len(ensemble.network.sizes)
        smallest = MIN_CLUSTER if 2 * n_distinct > n_samples else MIN_GROUP
        most = min(max(n_distinct // smallest, FEW), max(n_samples // MIN_CLUSTER, 2))
        judged = counts[2 : min(len(agreement), most) + 1]
        modularity = tree.modularity(ensemble)[judged - 1].clip(0)
        stability[judged] = best_mean(agreement[judged - 1])
        lasting = best_mean(agreement[judged - 1], _LASTING_RUNGS)
        evidence[judged] = lasting * modularity**_MODULARITY_POWER

        is_few = counts <= FEW
        many = tree.cut(max(int(np.argmax(evidence * ~is_few)), 1))
        is_curve = _tree_share(ensemble, many) > _TREE_LIKE
        # Less will do if no few hold, since a continuum's coarse cuts are as stable as its fine.
        halfway = (1 + stability[is_few].max()) / 2
        is_tiny = ~is_few & (counts * MIN_GROUP > n_distinct)
        is_firm = stability >= np.where(is_curve | is_tiny, _VERY_STABLE, STABLE).clip(max=halfway)
        n_specimens = int(np.argmax(stability * is_firm * is_tiny))
        # A cut on the way to many small classes is stable too, but is no level above them.
        may_be_replicates = is_tiny & any(
            stability[k] == stability[k : int(k * _MIN_REFINEMENT) + 1].max()
            for k in counts[(stability >= STABLE) & ~is_tiny]
        )
        evidence *= is_few | (is_firm & ~may_be_replicates)
        if (best := int(evidence.argmax())) <= FEW:
            evidence[judged] *= (2 / judged) ** (_PARSIMONY * max(_SHAKY - stability[best], 0))

        # The evidence undervalues a rare class, and one that only some views part from another.
        best, sizes = int(evidence.argmax()), ensemble.coarse.sizes
        for count in () if n_specimens else judged[judged > best]:
            part = tree.smaller_part(count, sizes)
            if not (
                evidence[count]
                and sizes[part].sum() >= min(MIN_GROUP, _RARE_SHARE * n_samples)
                and best_mean(ensemble.recovery(part)) >= _DISTINCT
            ):
                break
            evidence[count] = np.nextafter(evidence[count - 1], 2)
        return cls(stability, evidence, n_specimens)

    def best(self, counts: range) -> int:
        """The one with most evidence or, if none has any, the most stable."""
        own = slice(counts.start, counts.stop)
        return counts[np.lexsort((-self.stability[own], -self.evidence[own]))[0]]

    def levels(self, given: Collection[int]) -> list[int]:
        """The given numbers, and the most stable of those that differ enough from all others."""
        found, own = set(given), self.stability
        for count in np.argsort(-own, kind="stable")[: np.count_nonzero(own >= STABLE)].tolist():
            near = range(math.ceil(count / _MIN_REFINEMENT), int(count * _MIN_REFINEMENT) + 1)
            # A cut next to a stable one is nearly as stable, and is no level of its own.
            is_peak = own[count] == own[near.start : near.stop].max()
            if is_peak and not any(other in near for other in found) and len(found) < _MAX_LEVELS:
                found.add(count)
        return sorted(found)


def _tree_share(ensemble: Ensemble, groups: np.ndarray) -> float:
    """The share of the links between the groups that their heaviest spanning tree holds."""
    links = ensemble.coarse.contracted(groups).links
    return float(-2 * minimum_spanning_tree(-links).sum() / (links.sum() or 1))
