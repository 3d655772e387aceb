"""Score a finished fusion, and each of its views alone, against labels."""

from functools import partial

import numpy as np

from metricfuse.cluster.pieces import separation
from metricfuse.cluster.stage import find_clusters
from metricfuse.data.lists import renumbered
from metricfuse.evaluation.label_scores import Score, score
from metricfuse.io.model import Model
from metricfuse.model.diagnostics import Diagnostics
from metricfuse.neighbors.walks import WalkGraph


def label_scores(model: Model, diagnostics: Diagnostics, classes: np.ndarray) -> list[Score]:
    """Each view, then the fusion, then the fusion on the samples with and without all views.

    A view is clustered as the fusion was, with its K and its number of clusters.
    """
    n, scores = len(classes), []
    for number, (view, lists) in enumerate(
        zip(model.views, diagnostics.view_neighbors, strict=True)
    ):
        own = renumbered(lists[view.rows], np.searchsorted(view.rows, np.arange(n)))
        alone = model.views.select([number])
        clusters = np.zeros(n, int)
        if not model.is_clustered:
            scores.append(score(view.name, view.rows, lists, None, classes))
            continue
        clusters[view.rows] = find_clusters(
            WalkGraph.of_lists(own, model.n_neighbors),
            min(model.n_clusters, len(own)),
            diagnostics.entry["seed"],
            partial(separation, alone.holding([v for v in alone if v.holds_features])),
            n_resamples=0,
        ).labels
        scores.append(score(view.name, view.rows, lists, clusters, classes))

    is_complete = model.views.views_held() == len(model.views)
    groups = {"Fusion": np.arange(n)}
    if not is_complete.all():
        groups["Fusion, samples with every view"] = np.flatnonzero(is_complete)
        groups["Fusion, samples that lack a view"] = np.flatnonzero(~is_complete)
    for title, rows in groups.items():
        own_clusters = model.clusters if model.is_clustered else None
        scores.append(score(title, rows, model.neighbors.positions, own_clusters, classes))
    return [found for found in scores if found]
