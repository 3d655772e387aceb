"""Harm views on purpose, to see what fusion can bear. No label is used."""

from collections.abc import Sequence

import numpy as np

from metricfuse.fusion.partial import PartialView
from metricfuse.graph.lists import checked_lists
from metricfuse.graph.views import View


def damaged(views: Sequence[View], shuffled: bool, missing: float, seed: int) -> list[PartialView]:
    """Take a share of the samples out of each view, or add a shuffled copy of each view."""
    random = np.random.default_rng(seed)
    n = views[0].n_samples
    kept = _kept_rows(n, len(views), missing, random)
    result = [PartialView(_taken(v, rows), rows) for v, rows in zip(views, kept, strict=True)]
    if shuffled:
        result += [PartialView(_taken(view, random.permutation(n)), np.arange(n)) for view in views]
    return result


def _kept_rows(
    n: int, n_views: int, missing: float, random: np.random.Generator
) -> list[np.ndarray]:
    """Every sample keeps a view: the last one spares those that all the others lack."""
    has = np.ones((n_views, n), bool)
    for view in range(n_views):
        candidates = np.flatnonzero(has.sum(axis=0) > 1)
        has[view, random.permutation(candidates)[: round(missing * n)]] = False
    return [np.flatnonzero(for_view) for for_view in has]


def _taken(view: View, rows: np.ndarray) -> View:
    if np.array_equal(rows, np.arange(view.n_samples)):
        return view
    if view.metric == "neighbors":
        places = np.full(view.n_samples + 1, -1)  # The last place keeps the padding at -1.
        places[rows] = np.arange(len(rows))
        return View(checked_lists(places[view.matrix[rows]]), view.metric)
    taken = view.matrix[rows] if view.holds_features else view.matrix[np.ix_(rows, rows)]
    return View(taken, view.metric)
