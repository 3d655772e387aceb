"""Similarity network fusion (SNF): Wang et al., Nature Methods 11, 2014."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from metricfuse._core.errors import InputError
from metricfuse._core.memory import require_memory
from metricfuse._core.parameters import require_integer, require_positive
from metricfuse.distances.pairwise import DistanceRows
from metricfuse.fusion.affinity import Graph
from metricfuse.fusion.crdp import exact
from metricfuse.fusion.snf_graph import (
    normal_affinities,
    normalise,
    status_graph,
    symmetric_affinities,
)
from metricfuse.graph.views import View, checked_views, usable_neighbors

RULES = ("half-diagonal", "identity")


class SimilarityNetworkFusion(BaseEstimator):
    """Fuse views by SNF, with the numbers of snf2 or of snfpy.

    Parameters
    ----------
    rule : {"half-diagonal", "identity"}, default="half-diagonal"
        What follows each step. "half-diagonal" sets the diagonal to 1/2 and scales the rest of
        each row to 1/2, as snf2 does. "identity" adds the identity matrix, as snfpy does.
    n_neighbors : int, default=20
        K: how many others set a sample's local scale, and how many samples it diffuses to.
        Lowered with a warning if there are too few samples.
    mu : float, default=0.5
        The width of the kernel that turns distances into similarities.
    n_iter : int, default=20
        The number of steps.
    metric : str or list of str, default="sqeuclidean"
        One for all views, or one for each: "sqeuclidean", the default of both packages, or any
        that `CrossDiffusion` takes. Features are used as given, without standardising.

    Attributes
    ----------
    affinity_ : float32 array of shape (n_samples, n_samples)
        The fused similarities: symmetric, larger for closer samples.
    convergence_ : array of shape (n_iter,)
        After each step, the mean absolute difference between two views' status matrices,
        averaged over pairs of views. For a single view, the change from the step before.
    sample_ids_ : list or None
        The sample of each row of `affinity_`, if any view is a DataFrame.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from metricfuse import SimilarityNetworkFusion
    >>> X = load_iris().data
    >>> SimilarityNetworkFusion().fit([X[:, :2], X[:, 2:]]).affinity_.shape
    (150, 150)
    """

    def __init__(
        self,
        rule: str = "half-diagonal",
        n_neighbors: int = 20,
        mu: float = 0.5,
        n_iter: int = 20,
        metric: str | Sequence[str] = "sqeuclidean",
    ) -> None:
        self.rule = rule
        self.n_neighbors = n_neighbors
        self.mu = mu
        self.n_iter = n_iter
        self.metric = metric

    def fit(self, views: Sequence[Any], y: None = None) -> Self:
        """Fuse a list of arrays, sparse matrices or DataFrames with samples in rows.

        DataFrames are joined on their index, in the order of the first. `y` is ignored.
        """
        if self.rule not in RULES:
            raise InputError(f"rule must be 'half-diagonal' or 'identity', got {self.rule!r}")
        require_integer("n_neighbors", self.n_neighbors, 1)
        require_integer("n_iter", self.n_iter, 0)
        require_positive("mu", self.mu)
        is_list = isinstance(self.metric, list | tuple)
        metrics = list(self.metric) if is_list else [self.metric]
        plain: Any = ["euclidean" if metric == "sqeuclidean" else metric for metric in metrics]
        checked, ids = checked_views(views, plain if is_list else plain[0])
        n = checked[0].n_samples
        # One view at a time holds half its distances in float64, or the weights of its lists.
        are_square = all(view.metric in ("precomputed", "similarity") for view in checked)
        needed = exact.bytes_needed(n, len(checked)) + (0 if are_square else 4 * n**2)
        require_memory(needed, f"fusing {n:,} samples")

        n_neighbors = usable_neighbors(int(self.n_neighbors), n)
        builders = [
            partial(self._graph, view, metric == "sqeuclidean", n_neighbors)
            for view, metric in zip(
                checked, metrics * (1 if is_list else len(checked)), strict=True
            )
        ]
        halves = self.rule == "half-diagonal"
        fused, self.convergence_ = exact.cross_diffuse(
            builders, n, 0.0 if halves else 1.0, self.n_iter, half_diagonal=halves
        )
        normalise(fused, halves)
        if not halves:
            fused[np.diag_indices(n)] += 0.5
        self.affinity_, self.sample_ids_ = fused, ids
        return self

    def _graph(self, view: View, is_squared: bool, n_neighbors: int, out: np.ndarray) -> Graph:
        if view.holds_features:
            distances = DistanceRows(view.matrix, view.metric, squared=is_squared)
            affinities = normal_affinities(distances, n_neighbors, self.mu)
        elif view.metric == "precomputed":
            affinities = normal_affinities(view.matrix, n_neighbors, self.mu)
        elif view.metric == "similarity":
            affinities = symmetric_affinities(view.matrix)
        else:
            affinities = symmetric_affinities(view.graph(n_neighbors, self.mu).weights)
        return status_graph(affinities, n_neighbors, self.rule == "half-diagonal", out)


def snf(
    views: Sequence[Any], metric: str | Sequence[str], **settings: Any
) -> dict[str, np.ndarray]:
    """SNF as a method of the workflow."""
    fitted = SimilarityNetworkFusion(metric=metric, **settings).fit(views)
    return {"affinity": fitted.affinity_, "convergence": fitted.convergence_}
