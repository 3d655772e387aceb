"""MetricFusion: the method `auto`, as a scikit-learn estimator."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, check_random_state

from metricfuse._core.errors import InputError
from metricfuse._core.memory import require_memory
from metricfuse._core.parameters import require_integer
from metricfuse._core.types import Table
from metricfuse.cluster.fit import ClusterRequest
from metricfuse.cluster.stage import check_cluster_count
from metricfuse.data.graph import NeighborGraph
from metricfuse.data.join import join_views
from metricfuse.data.lists import renumbered, topped_up
from metricfuse.data.view import View
from metricfuse.diagnostics.cautions import warn_of_views
from metricfuse.estimators import inputs as given
from metricfuse.fusion.planning import plan_fusion
from metricfuse.fusion.registry import METHODS
from metricfuse.fusion.stage import clear_nearest
from metricfuse.graph.walks import long_overlaps
from metricfuse.io.layouts.sources import InMemory
from metricfuse.io.model import Model
from metricfuse.io.store import positions_of
from metricfuse.neighbors.direct import put_first
from metricfuse.neighbors.top_k import most_similar
from metricfuse.pipeline.run import fit
from metricfuse.preparation.stage import Choice, prepare_views
from metricfuse.query.collection import Collection
from metricfuse.query.in_form import in_form
from metricfuse.query.placement import place


class MetricFusion(ClusterMixin, BaseEstimator):
    """Fuse views and cluster the samples, with weights and neighbourhoods chosen from the data.

    Parameters
    ----------
    n_clusters : int, optional
        Without it, the number is chosen from the data.
    metric : str or list of str, default="auto"
        One for all views, or one for each. For features: "euclidean", "manhattan", "cosine",
        "chi2", or "l<p>" such as "l0.5". For a square matrix: "precomputed" (distances) or
        "similarity". For lists of row positions, best first and padded with -1: "neighbors".
        "auto" recognises the kind and chooses the metric, as the command does.
    random_state : int, RandomState or None, default=0
        Fixes the result, whatever the order of the samples and the number of threads.
    n_neighbors : int, optional
        K, the size of a neighbourhood. Without it, K is chosen from the data, between 3 and 100.
    weights : list of float, optional
        The weight of each view, in place of the weights found from the data.
    denoise : bool, default=False
        Whether each view also gives its neighbours as walks within that view re-rank them.
    engine : {"auto", "exact", "sparse"}, default="auto"
        "exact" scores every pair of samples. "sparse" scores each sample's 100 nearest, in memory
        that grows linearly, and beyond 12,000 samples finds neighbours by an approximate index.
        "auto" is exact up to 12,000 samples, if that fits in memory.
    n_resamples : int, default=3
        The least number of resamples behind the clusters. 10 to 20 are taken in any case.
    scaling : str or list of str, default="auto"
        Of features: "none", "zscore", or another of `metricfuse fuse --scaling`. "auto" prepares
        the views as the command does. New samples are scaled alike.

    Attributes
    ----------
    affinity_ : float32 array or CSR array of shape (n_samples, n_samples)
        The fused similarities: symmetric, from 0 to 1, with 1 on the diagonal. Beyond 2,000
        samples, engine="auto" computes a dense one only once this or `kneighbors` is used.
    labels_ : array of shape (n_samples,)
        The cluster of each sample, from 0, the largest cluster first.
    n_clusters_, n_neighbors_ : int
        The number of clusters and K, given or chosen.
    view_weights_ : array of shape (n_views,)
        The weight of each view. They sum to 1.
    view_agreement_ : array of shape (n_views, n_views)
        The correlation between the views' neighbours: 0 by chance, 1 for copies, and NaN for two
        views that share fewer than 20 samples.
    discordant_views_ : list of int
        The views that agree with no other beyond chance. Their IDs may be wrong.
    stability_ : float
        The mean adjusted Rand index between `labels_` and the partitions of resamples.
    engine_ : {"exact", "sparse"}
        The engine that was used.
    sample_ids_ : list or None
        The sample of each row of `affinity_`, if any view is a DataFrame.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from metricfuse import MetricFusion
    >>> X = load_iris().data
    >>> fitted = MetricFusion(n_clusters=3).fit([X[:, :2], X[:, 2:]])
    >>> fitted.affinity_.shape, fitted.discordant_views_
    ((150, 150), [])
    >>> distances, positions = fitted.kneighbors([None, X[:5, 2:]], n_neighbors=3)
    >>> positions.shape
    (5, 3)
    >>> fitted.predict([X[:2, :2], X[:2, 2:]]).tolist() == fitted.labels_[:2].tolist()
    True
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        metric: str | Sequence[str] = "auto",
        random_state: int | np.random.RandomState | None = 0,
        *,
        n_neighbors: int | None = None,
        weights: Sequence[float] | None = None,
        denoise: bool = False,
        engine: str = "auto",
        n_resamples: int = 3,
        scaling: str | Sequence[str] = "auto",
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.random_state = random_state
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.denoise = denoise
        self.engine = engine
        self.n_resamples = n_resamples
        self.scaling = scaling

    def fit(self, views: Sequence[Table], y: None = None) -> Self:
        """Fuse a list of arrays, sparse matrices, DataFrames or AnnData with samples in rows.

        DataFrames are joined on the union of their indexes, so a sample may lack some views.
        `y` is ignored.
        """
        require_integer("n_resamples", self.n_resamples, 0)
        seed, views = self._seed(), given.listed(views)
        read = given.given_views(views, given.for_each_view(self.metric, len(views), "metric"))
        scalings = given.for_each_view(self.scaling, len(views), "scaling")
        choices = [
            Choice(view.metric, None if scaling == "auto" else scaling)
            if view.holds_features
            else Choice()
            for view, scaling in zip(read, scalings, strict=True)
        ]
        joined = prepare_views(join_views(read, seed=seed), choices)
        settings = {
            key: getattr(self, key) for key in ("n_neighbors", "weights", "denoise", "engine")
        }
        settings = {key: value for key, value in settings.items() if value is not None}
        settings = given.at_most_all_others(settings, joined.n_samples)
        plan = plan_fusion(METHODS["auto"], settings, joined, seed=seed)
        # The clusters do not need all pairs, which would take most of the time.
        is_put_off = (self.engine, plan.engine) == ("auto", "exact")
        is_put_off &= joined.n_samples > plan.method.max_exact_for_lists
        quick = replace(plan, engine="sparse", all_pairs=False) if is_put_off else plan
        check_cluster_count(self.n_clusters, joined.n_samples)
        fitted = fit(joined, quick, ClusterRequest(self.n_clusters, self.n_resamples))
        assert fitted.clustering is not None

        # The stages keep the samples in an order of their own.
        ids = given.first_appearance(read)
        self._rows = rows = np.array(positions_of(ids, joined.ids, "the views"))
        self._model, fusion = Model.of(fitted), fitted.fusion
        self._collection = Collection(self._model)
        self._firsts = clear_nearest(fitted.views, fusion.weights)
        by_length = {view.n_samples: view.ids for view in read if view.has_ids}
        self._given_orders = [
            v.ids if v.has_ids else by_length.get(v.n_samples, v.ids) for v in read
        ]
        self._is_read = [view.holds_features and view.metric is None for view in read]
        self._graph = fusion.graph if is_put_off else None
        self.__dict__.pop("affinity_", None)
        if fusion.all_pairs:
            self.affinity_ = _reordered(fusion.all_pairs.affinity, rows)
        self.labels_, self.stability_ = fitted.clustering.labels[rows], fitted.clustering.stability
        self.n_clusters_, self.n_neighbors_ = self._model.n_clusters, fusion.n_neighbors
        self.view_weights_, self.view_agreement_ = fusion.weights, fusion.agreement.correlations
        self.discordant_views_ = warn_of_views(fitted)[0]
        self.engine_, self.sample_ids_ = plan.engine, given.as_given(ids, views)
        return self

    @cached_property
    def affinity_(self) -> np.ndarray | sparse.csr_array:
        check_is_fitted(self)
        assert self._graph is not None
        n = len(self._rows)
        require_memory(4 * n**2 * METHODS["auto"].peak_matrices(1), f"scoring {n:,} x {n:,} pairs")
        steps = self._graph.steps()
        return long_overlaps(steps, np.argsort(self._rows)[self._graph.order])

    def predict(self, views: Sequence["Table | None"]) -> np.ndarray:
        """The cluster of each new sample, or -1 if it is similar to no fitted one.

        `views` are as for `kneighbors`.
        """
        check_is_fitted(self)
        return self._placed(views, 1)[1]

    def kneighbors(
        self,
        views: Sequence["Table | None"] | None = None,
        n_neighbors: int = 20,
        return_distance: bool = True,
    ) -> np.ndarray | tuple[np.ndarray, np.ndarray]:
        """Find the nearest fitted samples, best first.

        Parameters
        ----------
        views : list, optional
            New samples, in the order and kinds of the fitted views, with None for a view that
            all of them lack. DataFrames are joined on the union of their indexes, and the result
            follows their first appearance. Distances and similarities have a column for each
            sample that the fitted view held. Without `views`, each fitted sample lists the others.
        n_neighbors : int, default=20
        return_distance : bool, default=True

        Returns
        -------
        distances : array of shape (n_queries, n_neighbors), if `return_distance`
            The root of 1 minus the score, which docs/search.md defines. At 1, two samples are
            unrelated.
        positions : array of shape (n_queries, n_neighbors)
            Rows of `affinity_`.
        """
        check_is_fitted(self)
        require_integer("n_neighbors", n_neighbors, 1)
        available = len(self.labels_) - (views is None)
        if n_neighbors > available:
            raise InputError(f"n_neighbors={n_neighbors}, but there are only {available} to list")
        if views is None:
            found = self._fused_lists(n_neighbors)
            found = NeighborGraph(found.positions[self._rows], found.values[self._rows])
        else:
            found = self._placed(views, n_neighbors)[0]
        positions = found.positions[:, :n_neighbors]
        # A walk that is shut in a small group reaches too few. Unrelated samples fill its list.
        own = self._rows[:, None] if views is None else np.full((len(positions), 1), -1)
        spare = np.arange(min(n_neighbors + 1, len(self._rows)))
        positions = topped_up(positions, [np.where(spare == own, -1, spare)])
        positions = renumbered(positions, np.argsort(self._rows)).astype(np.intp)
        distances = np.sqrt(1 - np.minimum(found.values[:, :n_neighbors], 1))
        return (distances, positions) if return_distance else positions

    def _seed(self) -> int:
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            return int(check_random_state(self.random_state).randint(2**31))
        require_integer("random_state", self.random_state, 0)
        return int(self.random_state)

    def _fused_lists(self, count: int) -> NeighborGraph:
        width = self._model.neighbors.positions.shape[1]
        if self._graph is None and count <= width:
            return self._model.neighbors
        found = most_similar(_reordered(self.affinity_, np.argsort(self._rows)), max(count, width))
        put_first(found, self._firsts)
        return found

    def _placed(self, views: Any, count: int) -> tuple[NeighborGraph, np.ndarray]:
        views, fitted = given.listed(views), self._model.views
        if len(views) != len(fitted):
            raise InputError(
                f"{len(fitted)} views were fitted, and there are {len(views)}; "
                "pass None for a view that the new samples lack"
            )
        new = {
            view.table: _new_view(data, view, order, is_read)
            for data, view, order, is_read in zip(
                views, fitted, self._given_orders, self._is_read, strict=True
            )
            if data is not None
        }
        if not new:
            raise InputError("the new samples need at least one view")
        placed = place(self._collection, new, count, linked=False)
        rows = positions_of(
            given.first_appearance(list(new.values())), placed.views.ids, "the views"
        )
        found = placed.neighbors
        return NeighborGraph(found.positions[rows], found.values[rows]), placed.clusters[rows]


def _new_view(data: Any, fitted: View, order: list[str], is_read: bool) -> View:
    if not is_read:
        return given.new_view(data, fitted, order)
    ready = in_form(InMemory(fitted.name, data), fitted)
    return ready.view if ready else given.read_view(data, fitted.name)


def _reordered(matrix: Any, rows: np.ndarray) -> Any:
    if sparse.issparse(matrix):
        return matrix[rows][:, rows].sorted_indices()
    return matrix[np.ix_(rows, rows)]
