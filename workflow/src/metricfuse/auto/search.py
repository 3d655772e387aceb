"""Reduce a view of any kind to the lists of its samples' nearest, by exact search in blocks."""

from collections.abc import Callable

import numpy as np

from metricfuse.arrays import Matrix
from metricfuse.auto.kernels import nearest_columns, scrambled
from metricfuse.auto.lists import LIST_LENGTH
from metricfuse.distances.pairwise import pairwise_distances
from metricfuse.graph.lists import renumbered
from metricfuse.graph.views import View
from metricfuse.parallel import blocks, thread_map

_ENTRIES_PER_BLOCK = 2**24
_ROWS_PER_TASK = 64


def nearest_lists(view: View, order: np.ndarray, salt: np.uint64) -> np.ndarray:
    """The lists of the view's samples, after these are put in `order`."""
    if view.metric == "neighbors":
        return renumbered(view.matrix[order, :LIST_LENGTH], np.argsort(order))
    n = len(order)
    features = view.matrix[order] if view.holds_features else None

    def block_of(rows: slice) -> np.ndarray:
        if features is None:
            return view.matrix[order[rows]].take(order, axis=1)
        if rows.stop - rows.start == n:
            return pairwise_distances(features, metric=view.metric)
        return _distances(features[rows], features, view.metric)

    salts = scrambled(np.arange(n, dtype=np.uint64) + salt)
    return _search(block_of, n, view.metric, np.arange(n), salts)


def lists_for_new(new: View, fitted_features: Matrix | None) -> np.ndarray:
    """The nearest fitted samples of new ones, as positions among the fitted view's rows."""
    if new.metric == "neighbors":
        return new.matrix[:, :LIST_LENGTH].astype(np.int32)

    def block_of(rows: slice) -> np.ndarray:
        if fitted_features is None:
            return new.matrix[rows]
        return _distances(new.matrix[rows], fitted_features, new.metric)

    n_fitted = new.matrix.shape[1] if fitted_features is None else fitted_features.shape[0]
    # One salt for all, so that a sample's list does not depend on what is placed with it.
    salts = np.zeros(new.n_samples, np.uint64)
    return _search(block_of, n_fitted, new.metric, np.full(new.n_samples, -1), salts)


def _distances(few: Matrix, many: Matrix, metric: str) -> np.ndarray:
    # `pairwise_distances` takes the median of its second set on every call.
    return np.ascontiguousarray(pairwise_distances(many, few, metric=metric).T)


def _search(
    block_of: Callable[[slice], np.ndarray],
    n_columns: int,
    metric: str,
    own: np.ndarray,
    salts: np.ndarray,
) -> np.ndarray:
    lists = np.full((len(own), min(LIST_LENGTH, n_columns)), -1, np.int32)

    def fill(rows: slice) -> None:
        block = block_of(rows)
        thread_map(
            lambda part: nearest_columns(
                block[part],
                metric != "similarity",
                own[rows][part],
                salts[rows][part],
                lists[rows][part],
            ),
            blocks(len(block), _ROWS_PER_TASK),
        )

    for rows in blocks(len(own), max(_ENTRIES_PER_BLOCK // n_columns, _ROWS_PER_TASK)):
        fill(rows)
    return lists
