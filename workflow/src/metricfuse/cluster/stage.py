"""The clustering of every fusion and single view: levels of a consensus of Leiden's partitions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from metricfuse._core.errors import InputError
from metricfuse._core.parameters import require_integer
from metricfuse.cluster.comparison import by_size, contingency
from metricfuse.cluster.ensemble import Ensemble
from metricfuse.cluster.leiden import Network, compact
from metricfuse.cluster.levels import Cuts, best_mean
from metricfuse.cluster.pieces import joined_pieces, separation
from metricfuse.cluster.tree import Tree
from metricfuse.data.view import ViewSet
from metricfuse.graph.evidence import say_of
from metricfuse.graph.links import MIN_GROUP, Links
from metricfuse.neighbors.order import duplicates

_MAX_SHOWN = 200
_MIN_LISTED = 12

# A number of clusters, the numbers to choose from, or None to choose freely.
Count = int | range | None


@dataclass(frozen=True, eq=False)
class Clustering:
    """Levels go by their numbers of clusters, from coarse to fine, and are nested."""

    links: Links  # what was clustered
    levels: dict[int, np.ndarray]  # each sample's cluster, from 0, the largest first
    stabilities: dict[int, float]
    count: int  # the level that was asked for, or else the recommended one
    recommended: int
    confidence: np.ndarray  # for each sample, the share of resamples in which it keeps its cluster
    evidence: dict[int, float]  # for each number of clusters, from 0 to 1
    shown: np.ndarray  # some samples, spread evenly along the tree
    consensus: np.ndarray  # for each two of those, the share of the partitions that join them

    @property
    def labels(self) -> np.ndarray:
        return self.levels[self.count]

    @property
    def stability(self) -> float:
        return self.stabilities[self.count]

    @property
    def other_levels(self) -> list[np.ndarray]:
        return [labels for count, labels in self.levels.items() if count != self.count]


def check_cluster_count(n_clusters: Count, n_samples: int) -> None:
    if n_clusters is not None:
        most = n_clusters[-1] if isinstance(n_clusters, range) else n_clusters
        require_integer("n_clusters", most, 1)
        if most > n_samples:
            raise InputError(f"{n_samples} samples cannot form {most} clusters")


def find_clusters(
    links: Links,
    views: ViewSet,
    weights: np.ndarray,
    n_clusters: Count,
    seed: int,
    min_resamples: int = 0,
) -> Clustering:
    check_cluster_count(n_clusters, len(links.order))
    most = asked[-1] if (asked := as_range(n_clusters)) else 0
    return Consensus(links, views, weights, seed, most, min_resamples).cut(n_clusters)


class Consensus:
    """The views tell which samples are identical or incomplete, and where unlinked pieces lie."""

    def __init__(
        self,
        links: Links,
        views: ViewSet,
        weights: np.ndarray,
        seed: int,
        max_count: int = 0,
        min_resamples: int = 0,
    ) -> None:
        self._links, self._views = links, views
        network, self._nodes = _network(links, views, weights)
        self._adopt(Ensemble.of(network, max_count, min_resamples, seed))
        specimens = self._tree.cut(max(self._cuts().n_specimens, 1))
        sizes = np.bincount(specimens, self._ensemble.coarse.sizes)
        # Fewer are too few to resample, and a large group of identical samples is no specimen.
        if sizes.max() < 2 * MIN_GROUP <= len(sizes):
            self._adopt(self._ensemble.of_specimens(specimens, seed))
        self._leaves = self._ensemble.leaves[self._nodes]

    def _adopt(self, ensemble: Ensemble) -> None:
        self._ensemble, self._tree = ensemble, Tree.of(ensemble)
        self._agreement = self._tree.agreement(ensemble)

    def _cuts(self) -> Cuts:
        return Cuts.of(self._tree, self._ensemble, self._agreement, len(self._nodes))

    def cut(self, n_clusters: Count) -> Clustering:
        ensemble, tree, leaves, order = self._ensemble, self._tree, self._leaves, self._links.order
        n, most, asked = len(order), len(self._agreement), as_range(n_clusters)
        cuts = self._cuts()
        recommended = min(cuts.best(range(2, n + 2)), most)
        count = min(cuts.best(asked), most) if asked else recommended
        found = {k: self._level(k) for k in cuts.levels({count, recommended})}

        if 1 < count < most and count != recommended:
            above = count + 1 + int(cuts.stability[count + 1 : 2 * count].argmax())
            source = recommended if count < recommended else min(above, most)
            found = self._without_strays(found, count, source, recommended)

        # Borders are settled on the finest level, so that the levels stay nested.
        finest = found[max(found)]
        settled = ensemble.of_nodes(finest.groups, int(finest.agreement.mean(axis=1).argmax()))
        leaf_of = np.unique(finest.groups, return_index=True)[1][settled]
        rungs, places = found[count].agreement.argmax(axis=0), np.argsort(order)
        confidence = ensemble.confidence(found[count].groups[leaf_of], rungs)
        shown = np.argsort(tree.places[leaves], kind="stable")
        shown = shown[np.linspace(0, n - 1, min(n, _MAX_SHOWN)).round().astype(int)]
        listed = {*range(2, min(max(_MIN_LISTED, 2 * recommended), most) + 1), *(asked or ())}
        return Clustering(
            links=self._links,
            levels={k: by_size(x.groups[leaf_of][self._nodes])[places] for k, x in found.items()},
            stabilities={k: level.stability for k, level in found.items()},
            count=count,
            recommended=recommended,
            confidence=confidence[self._nodes][places],
            evidence={k: float(cuts.evidence[k]) for k in sorted(listed)},
            shown=order[shown],
            consensus=1 - tree.apart[np.ix_(leaves[shown], leaves[shown])],
        )

    def _level(self, count: int) -> "_Level":
        return _Level(self._tree.cut(count), self._agreement[count - 1])

    def _without_strays(
        self, levels: dict[int, "_Level"], count: int, source: int, recommended: int
    ) -> dict[int, "_Level"]:
        """A few strays must not take a cluster that was asked for from two large groups."""
        joined = self._smallest_joined(self._tree.cut(source), count)
        found = {count: joined}
        for k, level in levels.items():
            table = contingency(joined.groups, level.groups, self._ensemble.coarse.sizes)
            if k > count and np.count_nonzero(table) == k:
                found[k] = level
            elif k < count and len(set(parents := table.argmax(axis=1))) == k:
                found[k] = level._replace(groups=parents[joined.groups])
        is_better = joined.stability > levels[count].stability and recommended in found
        return dict(sorted(found.items())) if is_better else levels

    def _smallest_joined(self, groups: np.ndarray, count: int) -> "_Level":
        """The smallest group joins its nearest, until so many are left."""
        leaf_sizes = self._ensemble.coarse.sizes
        sizes = np.bincount(groups, leaf_sizes)
        means = sparse.csr_array((leaf_sizes / sizes[groups], (groups, np.arange(len(groups)))))
        apart = (means @ (means @ self._tree.apart).T).round(4)
        if (apart == 1).any():  # No partition joins these, so the views break the tie.
            by_degree = np.argsort(-self._ensemble.network.degrees[self._nodes], kind="stable")
            hubs = by_degree[np.unique(groups[self._leaves[by_degree]], return_index=True)[1]]
            apart += 1e-5 * separation(self._views, self._links.order[hubs])
        groups = compact(joined_pieces(sizes, count, apart))[groups]
        return _Level(groups, self._ensemble.agreement(groups))


def as_range(count: Count) -> range | None:
    return count if count is None or isinstance(count, range) else range(count, count + 1)


class _Level(NamedTuple):
    groups: np.ndarray  # of the leaves
    agreement: np.ndarray  # with the ensemble

    @property
    def stability(self) -> float:
        return float(best_mean(self.agreement)) if self.groups.any() else 1.0


def _network(links: Links, views: ViewSet, weights: np.ndarray) -> tuple[Network, np.ndarray]:
    """With the node of each row of `links`. Identical samples share one, and are never parted."""
    network = Network.of(links.symmetric())
    if not views.is_complete:
        coverage = np.zeros(views.n_samples)
        for view, weight in zip(views, weights, strict=True):
            coverage[view.rows] += weight
        say = say_of(coverage[links.order], links.positions)
        network = network.weighted(say)._replace(sizes=say / say.mean(dtype=float))
    same = duplicates(views)[links.order]
    _, firsts, groups = np.unique(same, return_index=True, return_inverse=True)
    nodes = compact(firsts[groups])
    return network if len(firsts) == len(nodes) else network.contracted(nodes), nodes
