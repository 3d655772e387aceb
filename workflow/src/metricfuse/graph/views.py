"""Line up the views that a user passes, and build the graph of each."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix, as_matrix
from metricfuse._core.errors import InputError, naming
from metricfuse.data.lists import checked_lists, compacted, lists_of_ids, renumbered
from metricfuse.data.square import checked_distances, checked_similarities
from metricfuse.distances.metrics import lp_exponent
from metricfuse.distances.pairwise import DistanceRows, checked_features
from metricfuse.fusion.affinity import Graph, heat_kernel_graph, rank_graph, similarity_graph

_SQUARE_METRICS = ("precomputed", "similarity")


@dataclass(frozen=True)
class View:
    """A checked matrix of features, distances, similarities or neighbours, as `metric` says."""

    matrix: Matrix
    metric: str

    @property
    def n_samples(self) -> int:
        return self.matrix.shape[0]

    @property
    def holds_features(self) -> bool:
        return self.metric not in (*_SQUARE_METRICS, "neighbors")

    def among(self, rows: np.ndarray) -> "View":
        """The view of only the given samples, in their order."""
        if self.metric == "neighbors":
            places = np.full(self.n_samples, -1)
            places[rows] = np.arange(len(rows))
            lists = renumbered(self.matrix[rows], places)
            return View(compacted(lists, lists >= 0), self.metric)
        return View(self.matrix[rows if self.holds_features else np.ix_(rows, rows)], self.metric)

    def graph(self, n_neighbors: int, mu: float, out: np.ndarray | None = None) -> Graph:
        if self.metric == "similarity":
            return similarity_graph(self.matrix, n_neighbors, out)
        if self.metric == "neighbors":
            return rank_graph(self.matrix, n_neighbors, out)
        distances = self.matrix
        if self.holds_features:
            distances = DistanceRows(self.matrix, self.metric)
        return heat_kernel_graph(distances, n_neighbors, mu, out)


def checked_views(
    views: Sequence[Any], metric: str | Sequence[str]
) -> tuple[list[View], list[Any] | None]:
    """The views with their rows in one order, and the sample IDs if they are DataFrames."""
    views = listed_views(views)
    if not views:
        raise InputError("views is empty")
    metrics = metric_for_each(metric, len(views))
    tables = [view for view in views if is_table(view)]
    ids = tables[0].index.tolist() if tables else None
    if len(tables) < len(views) and any(table.index.tolist() != ids for table in tables):
        raise InputError(
            "the DataFrames list their samples differently, so the rows of the other views "
            "could follow either; pass every view as a DataFrame"
        )

    checked: list[View] = []
    for number, (data, view_metric) in enumerate(zip(views, metrics, strict=True)):
        name = f"views[{number}]"
        with naming(name):
            view = checked_view(data, view_metric, name, ids)
        if checked and view.n_samples != checked[0].n_samples:
            raise InputError(
                f"{name} has {view.n_samples} samples and views[0] has {checked[0].n_samples}; "
                "samples go in rows"
            )
        checked.append(view)
    if checked[0].n_samples < 2:
        raise InputError("fusion needs at least 2 samples, got 1")
    return checked, ids


def listed_views(views: Any) -> list[Any]:
    if sparse.issparse(views) or getattr(views, "ndim", 3) != 3 or isinstance(views, str | dict):
        raise InputError("views must be a list of matrices; for a single view, pass [X]")
    return list(views)


def metric_for_each(metric: Any, n_views: int) -> list[Any]:
    metrics = list(metric) if isinstance(metric, list | tuple) else [metric] * n_views
    if len(metrics) != n_views:
        raise InputError(f"there are {n_views} views and {len(metrics)} metrics")
    return metrics


def usable_neighbors(n_neighbors: int, n_samples: int) -> int:
    if n_neighbors < n_samples:
        return n_neighbors
    warnings.warn(
        f"n_neighbors={n_neighbors} is too many for {n_samples} samples; using {n_samples - 1}",
        stacklevel=3,
    )
    return n_samples - 1


def is_table(data: Any) -> bool:
    return hasattr(data, "columns") and hasattr(data, "loc")


def checked_view(data: Any, metric: Any, name: str, ids: list[Any] | None) -> View:
    if metric == "neighbors":
        if ids is not None and is_table(data):
            table = _rows_in_order(data, ids, is_square=False)
            data = lists_of_ids([row.dropna().tolist() for _, row in table.iterrows()], ids)
        return View(checked_lists(data), metric)
    is_square = metric in _SQUARE_METRICS
    if not is_square:
        lp_exponent(metric)
    feature_names = None
    if ids is not None and is_table(data):
        data = _rows_in_order(_columns_like_rows(data) if is_square else data, ids, is_square)
        feature_names = data.columns.tolist()
    matrix = as_matrix(data)
    names = ids if ids is not None and len(ids) == matrix.shape[0] else None
    if not is_square:
        return View(checked_features(matrix, metric, names, feature_names), metric)
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"metric={metric!r} needs a square matrix, got shape {matrix.shape}")
    check = checked_similarities if metric == "similarity" else checked_distances
    return View(check(matrix, name, names), metric)


def _columns_like_rows(table: Any) -> Any:
    """A square table whose columns carry the IDs of its rows, in their order."""
    if table.shape[0] != table.shape[1] or table.index.has_duplicates:
        return table  # Reported by the checks that follow.
    # A CSV file gives numeric IDs as numbers in the index and as text in the header.
    places = table.columns.astype(str).get_indexer_for(table.index.astype(str))
    if len(places) == len(table) and (places >= 0).all():
        return table.iloc[:, places].set_axis(table.index, axis=1)
    if table.columns.tolist() == list(range(len(table))):
        return table.set_axis(table.index, axis=1)
    raise InputError(
        f"the columns ({examples(table.columns)}) do not name the same samples "
        f"as the rows ({examples(table.index)})"
    )


def _rows_in_order(table: Any, ids: list[Any], is_square: bool) -> Any:
    if table.index.has_duplicates:
        raise InputError(f"repeated sample IDs: {examples(table.index[table.index.duplicated()])}")
    places = table.index.get_indexer(ids)
    missing = [sample for sample, place in zip(ids, places, strict=True) if place < 0]
    extra = table.index[~table.index.isin(ids)]
    if missing or len(extra):
        raise InputError(
            f"its samples differ from those of the first DataFrame: it lacks {len(missing)} "
            f"({examples(missing)}) and adds {len(extra)} ({examples(extra)})"
        )
    is_square = is_square and table.shape[0] == table.shape[1]
    return table.iloc[places, places] if is_square else table.iloc[places]


def examples(ids: Any) -> str:
    return ", ".join(map(repr, list(ids[:3]))) + (", ..." if len(ids) > 3 else "") or "none"
