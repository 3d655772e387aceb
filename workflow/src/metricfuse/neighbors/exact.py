"""Exact search in blocks of rows, for a view of any kind and metric."""

from collections.abc import Iterable, Iterator

import numpy as np

from metricfuse._core.arrays import Matrix
from metricfuse._core.parallel import blocks, thread_map
from metricfuse.data.view import View
from metricfuse.distances.pairwise import pairwise_distances
from metricfuse.neighbors.index import Found
from metricfuse.neighbors.kernels import nearest_columns, scrambled

_ENTRIES_PER_BLOCK = 2**24
_ROWS_PER_TASK = 64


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
            block = pairwise_distances(features, metric=str(view.metric))
        else:
            block = _distances(features[rows], features, str(view.metric))
        own = np.arange(rows.start, rows.stop)
        yield _nearest(block, view.kind, count, own, scrambled(own.astype(np.uint64) + salt))


def nearest_fitted(new: View, fitted: View, count: int) -> Found:
    parts = []
    for rows in search_blocks(new.n_samples, fitted.n_samples):
        block = new.matrix[rows]
        if new.holds_features:
            block = _distances(block, fitted.matrix, str(fitted.metric))
        # One salt for all, so that a sample's list does not depend on what is placed with it.
        nobody, salts = np.full(len(block), -1), np.zeros(len(block), np.uint64)
        parts.append(_nearest(block, new.kind, count, nobody, salts))
    positions, values = map(np.vstack, zip(*parts, strict=True))
    return positions, values


def _distances(few: Matrix, many: Matrix, metric: str) -> np.ndarray:
    # `pairwise_distances` shares the rows of its first set among the threads.
    return np.ascontiguousarray(pairwise_distances(many, few, metric=metric).T)


def _nearest(block: np.ndarray, kind: str, count: int, own: np.ndarray, salts: np.ndarray) -> Found:
    lists = np.full((len(block), count), -1, np.int32)
    values = thread_map(
        lambda part: nearest_columns(
            block[part], kind != "similarity", own[part], salts[part], lists[part]
        ),
        blocks(len(block), _ROWS_PER_TASK),
    )
    return lists, np.vstack(values)
