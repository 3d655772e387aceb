"""Exact search in blocks of rows, for a view of any kind and metric."""

from collections.abc import Iterable, Iterator

import numpy as np

from metricfuse._core.arrays import Matrix
from metricfuse._core.parallel import blocks, thread_map
from metricfuse.data.lists import LIST_LENGTH, renumbered
from metricfuse.distances.pairwise import pairwise_distances
from metricfuse.graph.views import View
from metricfuse.neighbors.kernels import nearest_columns, scrambled

_ENTRIES_PER_BLOCK = 2**24
_ROWS_PER_TASK = 64

Found = tuple[np.ndarray, np.ndarray]  # lists, and their distances or similarities


def nearest_lists(view: View, order: np.ndarray, salt: np.uint64) -> np.ndarray:
    """The lists of the view's samples, after these are put in `order`."""
    if view.metric == "neighbors":
        return renumbered(view.matrix[order, :LIST_LENGTH], np.argsort(order))
    n = len(order)
    found = nearest_in_blocks(view, order, salt, min(LIST_LENGTH, n), search_blocks(n, n))
    return np.vstack([lists for lists, _ in found])


def search_blocks(n_rows: int, n_columns: int) -> list[slice]:
    return blocks(n_rows, max(_ENTRIES_PER_BLOCK // n_columns, _ROWS_PER_TASK))


def nearest_in_blocks(
    view: View, order: np.ndarray, salt: np.uint64, count: int, wanted: Iterable[slice]
) -> Iterator[Found]:
    """The nearest of some blocks of samples. Blocks and lists both count along `order`."""
    n = len(order)
    features = view.matrix[order] if view.holds_features else None
    for rows in wanted:
        if features is None:
            block = view.matrix[order[rows]].take(order, axis=1)
        elif rows.stop - rows.start == n:
            block = pairwise_distances(features, metric=view.metric)
        else:
            block = _distances(features[rows], features, view.metric)
        own = np.arange(rows.start, rows.stop)
        yield _nearest(block, view.metric, count, own, scrambled(own.astype(np.uint64) + salt))


def lists_for_new(new: View, fitted_features: Matrix | None) -> np.ndarray:
    """The nearest fitted samples of new ones, as positions among the fitted view's rows."""
    if new.metric == "neighbors":
        return new.matrix[:, :LIST_LENGTH].astype(np.int32)
    n_fitted = new.matrix.shape[1] if fitted_features is None else fitted_features.shape[0]
    parts = []
    for rows in search_blocks(new.n_samples, n_fitted):
        block = new.matrix[rows]
        if fitted_features is not None:
            block = _distances(block, fitted_features, new.metric)
        # One salt for all, so that a sample's list does not depend on what is placed with it.
        nobody, salts = np.full(len(block), -1), np.zeros(len(block), np.uint64)
        parts.append(_nearest(block, new.metric, min(LIST_LENGTH, n_fitted), nobody, salts)[0])
    return np.vstack(parts)


def _distances(few: Matrix, many: Matrix, metric: str) -> np.ndarray:
    # `pairwise_distances` shares the rows of its first set among the threads.
    return np.ascontiguousarray(pairwise_distances(many, few, metric=metric).T)


def _nearest(
    block: np.ndarray, metric: str, count: int, own: np.ndarray, salts: np.ndarray
) -> Found:
    lists = np.full((len(block), count), -1, np.int32)
    values = thread_map(
        lambda part: nearest_columns(
            block[part], metric != "similarity", own[part], salts[part], lists[part]
        ),
        blocks(len(block), _ROWS_PER_TASK),
    )
    return lists, np.vstack(values)
