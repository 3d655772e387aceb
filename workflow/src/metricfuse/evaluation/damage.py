"""Harm views on purpose, to see what fusion can bear. No label is used."""

from collections.abc import Sequence

import numpy as np

from metricfuse.fusion.partial import PartialView
from metricfuse.graph.views import View


def damaged(views: Sequence[View], shuffled: bool, missing: float, seed: int) -> list[PartialView]:
    """Take a share of the samples out of each view, or add a shuffled copy of each view."""
    random = np.random.default_rng(seed)
    n = views[0].n_samples
    kept = _kept_rows(n, len(views), missing, random)
    result = [
        PartialView(view if len(rows) == n else view.among(rows), rows)
        for view, rows in zip(views, kept, strict=True)
    ]
    if shuffled:
        result += [PartialView(view.among(random.permutation(n)), np.arange(n)) for view in views]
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
