"""Two questions that take further fusions to answer: does K matter, and does fusion help?"""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from tqdm import tqdm

from metricfuse.cluster.comparison import adjusted_rand_index, contingency
from metricfuse.data.lists import renumbered
from metricfuse.data.view import View, ViewSet
from metricfuse.fusion.planning import MIN_LISTED, FusionPlan, plan_fusion
from metricfuse.fusion.registry import METHODS
from metricfuse.fusion.stage import nearest, run_method, searched
from metricfuse.model.stages import Fit, fit
from metricfuse.neighbors.agreement import DEPTH, share_found

# K means something else in a subsample, so larger runs go without that check.
MAX_SAMPLES = 2500
_HELD_OUT_SAMPLES = 600
_MAX_HELD_OUT = 8
_MIN_SAMPLES = 20


def other_neighbor_counts(fitted: Fit, plan: FusionPlan) -> list[dict[str, Any]]:
    """How much of the result survives halving and doubling K."""
    model, n = fitted.model, fitted.views.n_samples
    if not _MIN_SAMPLES <= n <= MAX_SAMPLES or "n_neighbors" not in (
        plan.method.settings or plan.settings
    ):
        return []
    results = []
    for count in (k for k in (model.n_neighbors // 2, 2 * model.n_neighbors) if 2 <= k < n):
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            changed = replace(plan, settings=plan.settings | {"n_neighbors": count})
            other = fit(fitted.views, changed, model.n_clusters, n_resamples=0).model
        kept = share_found(model.neighbors.positions, other.neighbors.positions[:, :DEPTH])
        ari = adjusted_rand_index(contingency(model.clusters, other.clusters))
        results.append({"n_neighbors": count, "neighbors_kept": kept, "ari": ari})
    return results


def held_out_views(views: ViewSet, plan: FusionPlan) -> list[dict[str, Any]]:
    """Hide each view, and predict its neighbours from each other view and from their fusion.

    A fusion trivially agrees with the views that went into it; a hidden view is a fair judge.
    """
    has_lists, n = any(map(_knows_only_its_nearest, views)), views.n_samples
    if len(views) < 3 or (has_lists and n > MAX_SAMPLES):
        return []
    views = views.among(np.arange(n if has_lists else min(n, _HELD_OUT_SAMPLES)))
    usable = [number for number, view in enumerate(views) if view.n_samples >= _MIN_SAMPLES]
    if len(usable) < 3:
        return []
    results = []
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        views = searched(views.holding([views[number] for number in usable]), plan)
        hiding = range(min(len(views), _MAX_HELD_OUT))
        for hidden in tqdm(hiding, "Hiding each view", delay=3, leave=False, disable=None):
            others = [number for number in range(len(views)) if number != hidden]
            weights = plan.settings.get("weights")
            weights = weights and [weights[usable[number]] + 1e-9 for number in others]
            judge = _fused_lists(
                views, [hidden], METHODS["crdp"], {"n_neighbors": plan.n_neighbors}, plan
            )
            settings = plan.settings | ({"weights": weights} if weights else {})
            fused = _fused_lists(views, others, plan.method, settings, plan)
            singles = {v: share_found(views.lists(views[v], MIN_LISTED), judge) for v in others}
            if singles := {usable[v]: x for v, x in singles.items() if np.isfinite(x)}:
                best = max(singles, key=singles.__getitem__)
                row = {"view": usable[hidden], "samples": views.n_samples, "best_view": best}
                mean = float(np.mean(list(singles.values())))
                results.append(
                    row | {"best": singles[best], "mean": mean, "fused": share_found(fused, judge)}
                )
    return results


def _knows_only_its_nearest(view: View) -> bool:
    """A subsample would leave such a view with hardly any entries."""
    if view.kind == "similarity":
        return 2 * np.count_nonzero(view.matrix) < view.matrix.size
    return view.kind == "neighbors"


def _fused_lists(
    views: ViewSet, numbers: list[int], method: Any, settings: dict[str, Any], whole: FusionPlan
) -> np.ndarray:
    """A hidden view judges after diffusing over itself: its plain nearest reward shared hubs."""
    chosen = views.select(numbers)
    plan = plan_fusion(method, settings, chosen, seed=whole.seed, check_memory=False)
    found = nearest(run_method(searched(chosen, plan), plan), MIN_LISTED).positions
    rows = np.unique(np.concatenate([views[number].rows for number in numbers]))
    lists = np.full((views.n_samples, found.shape[1]), -1)
    lists[rows] = renumbered(found, rows)
    return lists
