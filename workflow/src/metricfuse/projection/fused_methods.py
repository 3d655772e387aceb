"""As `methods`, on the cross diffusion of several metrics in place of the heat kernel."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from metricfuse._core.errors import InputError
from metricfuse._core.sharing import shared
from metricfuse.data.join import join_views
from metricfuse.data.view import FeatureView
from metricfuse.distances.pairwise import checked_features
from metricfuse.fusion.crdp.method import cross_diffusion
from metricfuse.fusion.planning import plan_fusion
from metricfuse.fusion.registry import METHODS
from metricfuse.projection.adaam import DEFAULT_AFFINITY_WEIGHT, DEFAULT_SPARSITY, AdaAM
from metricfuse.projection.lpp import LocalityPreservingProjection
from metricfuse.projection.methods import embed, require_cluster_count
from metricfuse.projection.scatter import DEFAULT_RIDGE
from metricfuse.projection.validation import neighborhood_size

_METRICS = ("euclidean", "manhattan", "cosine")


def adaam_fused(
    features: Any,
    n_clusters: int,
    *,
    seed: int,
    new: Any = None,
    metrics: Sequence[str] = _METRICS,
    n_neighbors: int | None = None,
    sparsity: float | Literal["auto"] = DEFAULT_SPARSITY,
    affinity_weight: float | Literal["auto"] = DEFAULT_AFFINITY_WEIGHT,
    ridge: float = DEFAULT_RIDGE,
) -> np.ndarray:
    """Project with `AdaAM` on the fused graph."""
    affinity, size = _fused(features, n_clusters, metrics, n_neighbors)
    model = AdaAM(
        n_clusters,
        n_neighbors=size,
        sparsity=sparsity,
        affinity_weight=affinity_weight,
        ridge=ridge,
        random_state=seed,
    )
    return embed(model.fit(features, affinity=affinity), features, new)


def knn_fused(
    features: Any,
    n_clusters: int,
    *,
    seed: int,
    new: Any = None,
    metrics: Sequence[str] = _METRICS,
    n_neighbors: int | None = None,
    ridge: float = DEFAULT_RIDGE,
) -> np.ndarray:
    """Project with LPP on the fused graph."""
    affinity, size = _fused(features, n_clusters, metrics, n_neighbors)
    model = LocalityPreservingProjection(n_clusters, n_neighbors=size, ridge=ridge)
    return embed(model.fit(features, affinity=affinity), features, new)


@shared()
def _fused(
    features: Any, n_clusters: int, metrics: Sequence[str], n_neighbors: int | None
) -> tuple[Any, int]:
    """The fused affinity, and the neighbourhood size that both diffusion and projection use."""
    if not isinstance(metrics, list | tuple) or not metrics:
        raise InputError(f"metrics must be a list of one or more names, got {metrics!r}")
    tables = [FeatureView(checked_features(features, metric), metric=metric) for metric in metrics]
    views = join_views(tables, seed=None)
    require_cluster_count(n_clusters, features)
    n_samples = np.shape(features)[0]
    size = neighborhood_size(n_neighbors, n_samples, n_clusters)
    # Cross diffusion counts a sample among its own neighbours.
    settings = {"n_neighbors": max(1, min(size + 1, n_samples - 1))}
    return plan_fusion(METHODS["crdp"], settings, views).call(cross_diffusion, views).affinity, size
