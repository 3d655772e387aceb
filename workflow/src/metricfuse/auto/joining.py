"""Join the views that a user passes on the union of their samples."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from metricfuse._core.errors import InputError, naming
from metricfuse.fusion.partial import PartialView
from metricfuse.graph.views import (
    checked_view,
    checked_views,
    examples,
    is_table,
    listed_views,
    metric_for_each,
)


def joined_views(
    views: Sequence[Any], metric: str | Sequence[str]
) -> tuple[list[PartialView], list[Any] | None]:
    """The checked views, and the IDs in order of first appearance if they are DataFrames."""
    views = listed_views(views)
    if not views or not all(map(is_table, views)):
        checked, ids = checked_views(views, metric)
        return [PartialView(view, np.arange(view.n_samples)) for view in checked], ids
    metrics = metric_for_each(metric, len(views))
    ids, rows = union_of_ids(views)
    _refuse_disjoint(views, rows, len(ids))
    joined = []
    for number, (table, view_metric) in enumerate(zip(views, metrics, strict=True)):
        name = f"views[{number}]"
        with naming(name):
            view = checked_view(table, view_metric, name, table.index.tolist())
        joined.append(PartialView(view, rows[number]))
    return joined, ids


def union_of_ids(tables: Sequence[Any]) -> tuple[list[Any], list[np.ndarray]]:
    """All IDs in order of first appearance, and where each table's rows stand among them."""
    places: dict[Any, int] = {}
    rows = [
        np.array([places.setdefault(sample, len(places)) for sample in table.index], np.intp)
        for table in tables
    ]
    return list(places), rows


def _refuse_disjoint(tables: Sequence[Any], rows: Sequence[np.ndarray], n_samples: int) -> None:
    has = np.zeros((len(tables), n_samples), bool)
    for for_view, held in zip(has, rows, strict=True):
        for_view[held] = True
    groups = connected_components(has @ has.T, directed=False)[1]
    if groups.any():
        other = int((groups != 0).argmax())
        raise InputError(
            f"views[0] ({examples(tables[0].index)}) and views[{other}] "
            f"({examples(tables[other].index)}) have no sample ID in common"
        )
