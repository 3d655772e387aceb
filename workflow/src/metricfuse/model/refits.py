"""Two questions that take further fusions to answer: does K matter, and does fusion help?"""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_rand_score
from tqdm import tqdm

from metricfuse.cluster.neighbor_graph import MOST_NEIGHBORS
from metricfuse.data.lists import renumbered
from metricfuse.fusion.partial import PartialView
from metricfuse.model.job import FusionJob
from metricfuse.neighbors.agreement import overlap
from metricfuse.own import geometry
from metricfuse.own.clusters import cluster_fusion
from metricfuse.own.methods import METHODS
from metricfuse.own.neighbors import Neighbors

# K means something else in a subsample, so larger runs go without that check.
MOST_SAMPLES = 2500
_HELD_OUT_SAMPLES = 600
_MOST_HELD_OUT = 8
_FEWEST_SAMPLES = 20


def other_neighbor_counts(
    views: Sequence[PartialView],
    job: FusionJob,
    positions: np.ndarray,
    clusters: np.ndarray,
    twins: np.ndarray,
) -> list[dict[str, Any]]:
    """How much of the result survives halving and doubling K."""
    n = len(clusters)
    counts = [k for k in (job.fixed_neighbors // 2, 2 * job.fixed_neighbors) if 2 <= k < n]
    results = []
    for count in counts if _FEWEST_SAMPLES <= n <= MOST_SAMPLES else ():
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            fused = METHODS[job.method].fuse(views, n, replace(job, n_neighbors=count))
            other = Neighbors.from_similarities(fused.affinity, MOST_NEIGHBORS)
            regrouped = cluster_fusion(
                fused, other, views, twins, int(clusters.max()) + 1, job.seed, suggest=False
            )
        results.append(
            {
                "n_neighbors": count,
                "neighbors_kept": overlap(positions, other.positions).share,
                "ari": adjusted_rand_score(clusters, regrouped.labels),
            }
        )
    return results


def held_out_views(views: Sequence[PartialView], n: int, job: FusionJob) -> list[dict[str, Any]]:
    """Hide each view, and predict its neighbours from each other view and from their fusion.

    A fusion trivially agrees with the views that went into it; a hidden view is a fair judge.
    """
    has_lists = any(map(_knows_only_its_nearest, views))
    if len(views) < 3 or (has_lists and n > MOST_SAMPLES):
        return []
    samples = np.arange(n if has_lists else min(n, _HELD_OUT_SAMPLES))
    parts = [geometry.restricted(partial, samples) for partial in views]
    parts_by_view = {
        number: geometry.with_distances(part)
        for number, part in enumerate(parts)
        if len(part.rows) >= _FEWEST_SAMPLES
    }
    results = []
    hidden_views = list(parts_by_view)[:_MOST_HELD_OUT] if len(parts_by_view) >= 3 else []
    for hidden in tqdm(hidden_views, "Hiding each view", delay=3, leave=False, disable=None):
        others = [number for number in parts_by_view if number != hidden]
        covered = np.unique(np.concatenate([parts_by_view[number].rows for number in others]))
        kept = {number: geometry.restricted(p, covered) for number, p in parts_by_view.items()}
        if len(kept[hidden].rows) < _FEWEST_SAMPLES:
            continue
        size = len(covered)
        lists = {v: geometry.nearest(kept[v], size, MOST_NEIGHBORS, 1).positions for v in others}
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            n_neighbors = job.n_neighbors and min(job.n_neighbors, size - 1)
            smaller = replace(job, n_neighbors=n_neighbors, engine="exact")
            fused = _fused([kept[number] for number in others], size, smaller).positions
            judge = _neighborhoods(kept[hidden], size, smaller)
        singles = {v: overlap(lists[v], judge, MOST_NEIGHBORS).above_chance for v in others}
        singles = {v: score for v, score in singles.items() if np.isfinite(score)}
        if singles:
            best = max(singles, key=singles.__getitem__)
            results.append(
                {
                    "view": hidden,
                    "samples": size,
                    "best_view": best,
                    "best": singles[best],
                    "mean": float(np.mean(list(singles.values()))),
                    "fused": overlap(fused, judge, MOST_NEIGHBORS).above_chance,
                }
            )
    return results


def _knows_only_its_nearest(partial: PartialView) -> bool:
    """A subsample would leave such a view with hardly any entries."""
    view = partial.view
    if view.metric == "similarity":
        return 2 * np.count_nonzero(view.matrix) < view.matrix.size
    return view.metric == "neighbors"


def _neighborhoods(partial: PartialView, n: int, job: FusionJob) -> np.ndarray:
    """A view's lists after diffusing over itself.

    Its plain nearest are a poor judge: they reward listing the hubs that all views share.
    """
    size = len(partial.rows)
    alone = replace(job, method="crdp", n_neighbors=min(job.fixed_neighbors, size - 1))
    lists = _fused([PartialView(partial.view, np.arange(size))], size, alone).positions
    positions = np.full((n, lists.shape[1]), -1)
    positions[partial.rows] = renumbered(lists, partial.rows)
    return positions


def _fused(views: Sequence[PartialView], n: int, job: FusionJob) -> Neighbors:
    affinity = METHODS[job.method].fuse(views, n, job).affinity
    return Neighbors.from_similarities(affinity, MOST_NEIGHBORS)
