"""The stages that follow preparation, in order: search, fuse, cluster."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from metricfuse._core.messages import counted
from metricfuse.cluster.pieces import separation
from metricfuse.cluster.stage import Clustering, Count, check_cluster_count, find_clusters
from metricfuse.data.view import ViewSet
from metricfuse.fusion.planning import MIN_LISTED, FusionPlan
from metricfuse.fusion.result import Fusion
from metricfuse.fusion.stage import run_method, searched
from metricfuse.io.model import Model
from metricfuse.neighbors.order import duplicates
from metricfuse.neighbors.search import search, shortened
from metricfuse.neighbors.walks import WalkGraph


class Fit(NamedTuple):
    views: ViewSet  # searched
    fusion: Fusion
    clustering: Clustering
    model: Model


def fit(
    views: ViewSet,
    plan: FusionPlan,
    n_clusters: Count,
    progress: Callable[[str], None] = lambda _: None,
    *,
    keep_affinity: bool = False,
    neighbors_only: bool = False,
    **clustering_settings: Any,
) -> Fit:
    check_cluster_count(n_clusters, views.n_samples)
    views = searched(views, plan, progress)
    step = f"Fusing {counted(len(views), 'view')} of {views.n_samples:,} samples"
    progress(f"{step} by {plan.method.description or plan.method.title}. {plan.reason}".strip())
    fusion = run_method(views, plan)
    if not keep_affinity:
        fusion = replace(fusion, affinity=None, distances=None)
    views = views.holding([replace(v, graph=shortened(search(v), MIN_LISTED)) for v in views])

    clustering = Clustering(np.zeros(views.n_samples, np.intp), np.nan, {}, 1)
    if not neighbors_only:
        progress("Clustering")
        clustering = cluster(fusion.graph, views, n_clusters, plan.seed, **clustering_settings)
    size = min(fusion.n_neighbors, views.n_samples - 1)
    kept = [
        replace(
            view,
            graph=None,
            measured=None,
            matrix=view.matrix if view.holds_features else np.empty((view.n_samples, 0)),
        )
        for view in views
    ]
    scales = [search(view).scales(size) for view in views]
    model = Model(
        views.holding(kept), fusion.weights, scales, fusion.neighbors, clustering.labels, size
    )
    indexes = {v: index for v, view in enumerate(views) if (index := search(view).index)}
    return Fit(views, fusion, clustering, replace(model, indexes=indexes))


def cluster(
    graph: WalkGraph, views: ViewSet, n_clusters: Count, seed: int, **settings: Any
) -> Clustering:
    """Identical samples are never parted."""
    apart = partial(separation, views)
    return find_clusters(graph, n_clusters, seed, apart, duplicates=duplicates(views), **settings)
