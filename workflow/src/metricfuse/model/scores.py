"""Score a finished fusion, and each of its views alone, against labels."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from metricfuse.cluster.pieces import separation
from metricfuse.cluster.stage import find_clusters
from metricfuse.data.lists import renumbered
from metricfuse.evaluation.gains import Ranking
from metricfuse.evaluation.label_scores import Score, score
from metricfuse.io.model import Model
from metricfuse.model.diagnostics import Diagnostics
from metricfuse.neighbors.walks import WalkGraph


def fused_ranking(model: Model) -> Ranking:
    return Ranking(model.neighbors.positions, model.clusters if model.is_clustered else None)


def view_rankings(model: Model, diagnostics: Diagnostics) -> list[Ranking]:
    """A view is clustered as the fusion was, with its K and its number of clusters."""
    if not model.is_clustered:
        return [Ranking(lists, None) for lists in diagnostics.view_neighbors]
    n = len(model.ids)

    def ranking(number: int) -> Ranking:
        view, lists = model.views[number], diagnostics.view_neighbors[number]
        own = renumbered(lists[view.rows], np.searchsorted(view.rows, np.arange(n)))
        alone, clusters = model.views.select([number]), np.zeros(n, int)
        clusters[view.rows] = find_clusters(
            WalkGraph.of_lists(own, model.n_neighbors),
            min(model.n_clusters, len(own)),
            diagnostics.entry["seed"],
            partial(separation, alone.holding([v for v in alone if v.holds_features])),
            n_resamples=0,
        ).labels
        return Ranking(lists, clusters)

    return list(map(ranking, range(len(model.views))))


def label_scores(model: Model, alone: Sequence[Ranking], classes: np.ndarray) -> list[Score]:
    """Each view, then the fusion, then the fusion on the samples with and without all views."""
    pairs = zip(model.views, alone, strict=True)
    scores = [score(view.name, view.rows, *ranking, classes) for view, ranking in pairs]
    is_complete = model.views.views_held() == len(model.views)
    groups = {"Fusion": np.arange(len(classes))}
    if not is_complete.all():
        groups["Fusion, samples with every view"] = np.flatnonzero(is_complete)
        groups["Fusion, samples that lack a view"] = np.flatnonzero(~is_complete)
    scores += [score(title, rows, *fused_ranking(model), classes) for title, rows in groups.items()]
    return [found for found in scores if found]
