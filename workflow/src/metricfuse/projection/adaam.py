"""Adaptive affinity matrix (AdaAM): unsupervised metric learning for clustering."""

from typing import Any, Literal, Self

import numpy as np
from scipy.sparse.linalg import LinearOperator, aslinearoperator
from sklearn.base import ClusterMixin
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from metricfuse.errors import InputError
from metricfuse.parameters import require_between, require_integer, require_positive
from metricfuse.projection.base import LinearProjection
from metricfuse.projection.heat_kernel import heat_kernel
from metricfuse.projection.readings import cosine_directions, literal_directions
from metricfuse.projection.scatter import DEFAULT_RIDGE, graph_scatter
from metricfuse.projection.span import Span, principal_span
from metricfuse.projection.validation import (
    neighborhood_size,
    require_enough_samples,
    training_samples,
)

_KMEANS_RUNS = 10


class AdaAM(ClusterMixin, LinearProjection):
    """Learn a linear map together with a low-rank affinity, and run k-means on its image.

    The method is that of Li, Chen, Zhao and Lu (2016); docs/adaam.md lists the departures.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters, and of dimensions in the projection.
    n_neighbors : int or None, default=None
        Neighbours of each sample in the heat kernel. None means
        round(log2(n_samples / n_clusters)).
    sparsity : float, default=5.0
        The first affinity keeps about n_samples / (sparsity * n_clusters) entries a row, and the
        second half as many. At least 1.
    affinity_weight : float, default=0.9
        The learned affinity's share of the graph, from 0 to 1. The heat kernel has the rest.
    ridge : float, default=1e-6
        Directions that hold less than about this share of the total variance are held back.
    reading : {"cosine", "literal"}, default="cosine"
        "literal" follows the published equations as written and ignores `affinity_weight`. It
        clusters far worse, and is there for comparison.
    random_state : int, RandomState or None, default=None
        Seeds k-means. The projection is deterministic.

    Attributes
    ----------
    components_ : ndarray of shape (n_clusters, n_features)
        The directions, smoothest first. Rows beyond the rank of the centred data are zero.
    mean_ : ndarray of shape (n_features,)
        The mean of the training samples.
    metric_ : LinearOperator of shape (n_features, n_features)
        M = `components_.T @ components_`. The squared distance of x and y is (x - y) M (x - y).
    labels_ : ndarray of shape (n_samples,)
        The cluster of each training sample, from the best of ten k-means runs.
    cluster_centers_ : ndarray of shape (n_clusters, n_clusters)
        The centres, in the projection.
    n_neighbors_ : int
        The number of neighbours used.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> X = load_digits().data
    >>> model = AdaAM(10, random_state=0).fit(X[:1500])
    >>> model.transform(X[1500:]).shape, model.predict(X[1500:]).shape
    ((297, 10), (297,))
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_neighbors: int | None = None,
        sparsity: float = 5.0,
        affinity_weight: float = 0.9,
        ridge: float = DEFAULT_RIDGE,
        reading: Literal["cosine", "literal"] = "cosine",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.sparsity = sparsity
        self.affinity_weight = affinity_weight
        self.ridge = ridge
        self.reading = reading
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the projection and the clusters from the rows of X. `y` is ignored."""
        self._check_settings()
        samples = training_samples(self, X)
        span = principal_span(samples)
        require_enough_samples(self.n_clusters, span.n_distinct)
        self.n_neighbors_ = neighborhood_size(self.n_neighbors, len(samples), self.n_clusters)

        self.mean_ = span.mean
        self.components_ = span.components(self._directions(span), self.n_clusters)

        # Sorted as in the span, so that a seed picks the same samples whatever the input order.
        embedding = ((samples - self.mean_) @ self.components_.T)[span.order]
        kmeans = KMeans(self.n_clusters, n_init=_KMEANS_RUNS, random_state=self.random_state)
        self.labels_ = kmeans.fit_predict(embedding)[np.argsort(span.order)].astype(np.intp)
        self.cluster_centers_ = kmeans.cluster_centers_
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster whose centre is nearest to each row of X, in the learned metric."""
        return pairwise_distances_argmin(self._project(X), self.cluster_centers_)

    @property
    def metric_(self) -> LinearOperator:
        check_is_fitted(self, "components_")
        projection = aslinearoperator(self.components_)
        return projection.T @ projection

    def _check_settings(self) -> None:
        require_integer("n_clusters", self.n_clusters, 1)
        require_between("sparsity", self.sparsity, lowest=1)
        require_between("affinity_weight", self.affinity_weight, lowest=0, highest=1)
        require_positive("ridge", self.ridge, allow_zero=True)
        if self.reading not in ("cosine", "literal"):
            raise InputError(f"reading must be 'cosine' or 'literal', not {self.reading!r}")

    def _directions(self, span: Span) -> np.ndarray:
        if span.rank == 0:
            return np.empty((0, 0))
        points = span.points
        heat = graph_scatter(points, heat_kernel(points, self.n_neighbors_))
        if self.reading == "literal":
            return literal_directions(points, heat, self.n_clusters, self.sparsity, self.ridge)
        return cosine_directions(
            points, heat, self.n_clusters, self.sparsity, self.affinity_weight, self.ridge
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # ClusterMixin clears this, but `transform` does return float64.
        tags.transformer_tags.preserves_dtype = ["float64"]
        return tags
