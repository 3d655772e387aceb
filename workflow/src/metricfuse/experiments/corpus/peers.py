"""The neighbours that other packages find, from the same prepared views."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numba
import numpy as np

from metricfuse.data.view import FeatureView
from metricfuse.distances.pairwise import pairwise_distances
from metricfuse.experiments.corpus.sets import Study
from metricfuse.experiments.peers.registry import PEERS
from metricfuse.fusion.concatenation import filled_table
from metricfuse.fusion.planning import MIN_LISTED, plan_fusion
from metricfuse.fusion.stage import nearest, run_method
from metricfuse.io import store


def run_peer(peer: str, study: Study, folder: Path) -> None:
    """WNN cannot fuse views that lack samples, so a missing row is its view's mean."""
    views = study.views
    tables = [
        FeatureView(filled_table(view, views.n_samples), name=f"view{v}", metric="euclidean")
        for v, view in enumerate(views)
    ]
    views = views.holding(tables)
    searches = "muon._core.preproc.nearest_neighbors"
    with patch(searches, _exact_neighbors) if peer == "wnn" else nullcontext():
        result = run_method(views, plan_fusion(PEERS[peer], {}, views, seed=study.seed))
    lists = nearest(result, MIN_LISTED).positions
    store.save(folder / f"{study.name}.npz", views.ids, neighbors=lists)


def _exact_neighbors(
    points: np.ndarray, n_neighbors: int, metric: Any, metric_kwds: dict[str, Any], **_: object
) -> tuple[np.ndarray, np.ndarray, None]:
    """For muon's approximate search, which compiles anew for each view, for half an hour in all."""
    if isinstance(metric, str):
        distances = pairwise_distances(points, metric=metric)
    else:
        distances = _all_pairs(points, metric, tuple(metric_kwds.values()))
    lists = np.argsort(distances, axis=1, kind="stable")[:, :n_neighbors]
    return lists, np.take_along_axis(distances, lists, axis=1), None


@numba.njit
def _all_pairs(points: np.ndarray, metric: Any, arguments: tuple[Any, ...]) -> np.ndarray:
    distances = np.empty((len(points), len(points)))
    for first in range(len(points)):
        for second in range(first + 1):
            distance = metric(points[first], points[second], *arguments)
            distances[first, second] = distances[second, first] = distance
    return distances
