"""MetricFusion: the method `auto`, as a scikit-learn estimator."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from metricfuse._core.errors import InputError
from metricfuse._core.parameters import require_integer
from metricfuse.auto.clusters import check_cluster_settings, find_clusters
from metricfuse.auto.joining import joined_views
from metricfuse.auto.neighbors import nearest_fitted
from metricfuse.auto.placement import FittedView, first_steps
from metricfuse.fusion.auto.method import fuse_views
from metricfuse.fusion.partial import PartialView
from metricfuse.graph.views import listed_views


class MetricFusion(ClusterMixin, BaseEstimator):
    """Fuse views and cluster the samples, with weights and neighbourhoods chosen from the data.

    Parameters
    ----------
    n_clusters : int, optional
        Without it, the number is chosen from the data, between 2 and 150.
    metric : str or list of str, default="euclidean"
        One for all views, or one for each. For features: "euclidean", "manhattan", "cosine",
        "chi2", or "l<p>" such as "l0.5". For a square matrix: "precomputed" (distances) or
        "similarity". For lists of row positions, best first and padded with -1: "neighbors".
    random_state : int, default=0
        Fixes the result, whatever the order of the samples and the number of threads.
    n_neighbors : int, optional
        K, the size of a neighbourhood. Without it, K is chosen from the data, between 3 and 100.
    weights : list of float, optional
        The say of each view, in place of the weights found from the data.
    denoise : bool, default=True
        Whether each view's neighbours are first re-ranked by walks within that view.
    engine : {"auto", "exact", "sparse"}, default="auto"
        "exact" scores every pair of samples. "sparse" scores each sample's 100 nearest, in memory
        that grows linearly, and beyond 12,000 samples finds neighbours by an approximate index.
        "auto" is exact up to 12,000 samples, if that fits in memory.
    n_resamples : int, default=3
        How many subsamples are clustered to find `stability_`.

    Attributes
    ----------
    affinity_ : float32 array or CSR array of shape (n_samples, n_samples)
        The fused similarities: symmetric, from 0 to 1, with 1 on the diagonal.
    labels_ : array of shape (n_samples,)
        The cluster of each sample, from 0, the largest cluster first.
    n_clusters_, n_neighbors_ : int
        The number of clusters and K, given or chosen.
    view_weights_ : array of shape (n_views,)
        The say of each view. They sum to 1.
    view_agreement_ : array of shape (n_views, n_views)
        The correlation between the views' neighbours: 0 by chance, 1 for copies, and NaN for two
        views that share fewer than 20 samples.
    discordant_views_ : list of int
        The views that agree with no other beyond chance. Their IDs may be wrong.
    stability_ : float
        The mean adjusted Rand index between `labels_` and the clusters of 80% of the samples.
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
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        metric: str | Sequence[str] = "euclidean",
        random_state: int = 0,
        *,
        n_neighbors: int | None = None,
        weights: Sequence[float] | None = None,
        denoise: bool = True,
        engine: str = "auto",
        n_resamples: int = 3,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.random_state = random_state
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.denoise = denoise
        self.engine = engine
        self.n_resamples = n_resamples

    def fit(self, views: Sequence[Any], y: None = None) -> Self:
        """Fuse a list of arrays, sparse matrices or DataFrames with samples in rows.

        DataFrames are joined on the union of their indexes, so a sample may lack some views.
        `y` is ignored.
        """
        require_integer("random_state", self.random_state, 0)
        views = listed_views(views)
        joined, ids = joined_views(views, self.metric)
        n = joined[0].view.n_samples if ids is None else len(ids)
        check_cluster_settings(self.n_clusters, self.n_resamples, n)
        fusion = fuse_views(
            joined,
            n,
            n_neighbors=self.n_neighbors,
            weights=self.weights,
            denoise=self.denoise,
            engine=self.engine,
            seed=self.random_state,
        )
        clusters = find_clusters(
            fusion, self.n_clusters, n_resamples=self.n_resamples, seed=self.random_state
        )
        if discordant := fusion.verdict.discordant:
            warnings.warn(
                f"views that agree with no other: {discordant}; "
                "check that their rows belong to the right samples",
                stacklevel=2,
            )

        self._fusion = fusion
        self._fitted_views = list(map(_fitted_view, joined, views))
        self.affinity_, self.n_neighbors_ = fusion.affinity, fusion.n_neighbors
        self.labels_, self.stability_ = clusters.labels, clusters.stability
        self.n_clusters_ = int(clusters.labels.max()) + 1
        self.view_weights_, self.view_agreement_ = fusion.verdict.weights, fusion.verdict.agreement
        self.discordant_views_ = discordant
        self.engine_, self.sample_ids_ = fusion.engine, ids
        return self

    def kneighbors(
        self,
        views: Sequence[Any] | None = None,
        n_neighbors: int = 20,
        return_distance: bool = True,
    ) -> Any:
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
            The root of 1 minus the fused similarity. At 1, two samples are unrelated.
        positions : array of shape (n_queries, n_neighbors)
            Rows of `affinity_`.
        """
        check_is_fitted(self)
        require_integer("n_neighbors", n_neighbors, 1)
        available = len(self.labels_) - (views is None)
        if n_neighbors > available:
            raise InputError(f"n_neighbors={n_neighbors}, but there are only {available} to list")
        steps = None if views is None else first_steps(self._fusion, self._fitted_views, views)
        similarities, positions = nearest_fitted(self._fusion, steps, n_neighbors)
        return (np.sqrt(1 - similarities), positions) if return_distance else positions


def _fitted_view(partial: PartialView, data: Any) -> FittedView:
    view = partial.view
    names = None
    if hasattr(data, "columns") and hasattr(data, "loc"):
        names = (data.columns if view.holds_features else data.index).tolist()
    # A copy, because the checked features may share memory with the caller's.
    features = view.matrix.copy() if view.holds_features else None
    return FittedView(view.metric, partial.rows, features, names)
