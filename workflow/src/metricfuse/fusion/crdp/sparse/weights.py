"""The largest entries of each row of a view's matrix W, found from its neighbour lists."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from metricfuse._core.parallel import blocks, thread_map
from metricfuse.data.lists import LIST_LENGTH, renumbered
from metricfuse.data.view import View, ViewSet
from metricfuse.fusion.affinity import view_graph
from metricfuse.fusion.crdp.sparse import weight_kernels as kernels
from metricfuse.neighbors.search import search

_ROWS_PER_BLOCK = 4096
_TINY = float(np.finfo(np.float32).tiny)


@dataclass(frozen=True)
class Rows:
    """Some entries of each row of a square matrix, the diagonal one first."""

    columns: np.ndarray  # int32, padded at the end with -1
    values: np.ndarray  # float32, and 0 at the padding

    @classmethod
    def identity(cls, n: int, width: int = 1) -> "Rows":
        rows = cls(np.full((n, width), -1, np.int32), np.zeros((n, width), np.float32))
        rows.columns[:, 0], rows.values[:, 0] = np.arange(n), 1
        return rows

    def in_order(self, order: np.ndarray) -> "Rows":
        """The matrix with its sample `order[i]` moved to position i."""
        return Rows(renumbered(self.columns[order], np.argsort(order)), self.values[order])


def list_length(n_neighbors: int) -> int:
    """More than K, because the heat kernel does not rank samples as their distances do."""
    return max(LIST_LENGTH, 2 * n_neighbors)


def complete_weights(
    views: ViewSet, n_neighbors: int, mu: float, count: int, seed: int
) -> Iterator[Rows]:
    """For each view, the `count` largest entries of each row of W, best first.

    Views borrow the similarities that they lack, by the rule of `partial.completed_views`.
    """
    n = views.n_samples
    if views.is_complete:
        yield from (largest_weights(view, n_neighbors, mu, count, seed) for view in views)
        return
    shape = (len(views), n, min(max(count, list_length(n_neighbors)), n))
    columns, values = np.full(shape, -1, np.int32), np.zeros(shape, np.float32)
    units = np.empty(len(views))
    for number, view in enumerate(views):
        size = min(n_neighbors, len(view.rows) - 1)
        own = largest_weights(view, size, mu, shape[2], seed)
        places = (number, view.rows, slice(own.columns.shape[1]))
        columns[places], values[places] = renumbered(own.columns, view.rows), own.values
        units[number] = own.values[:, int(size > 1) : max(size, 1)].mean(dtype=float) or 1
    for number in range(len(views)):
        yield _with_borrowed(columns, values, units, number, count)


def largest_weights(view: View, n_neighbors: int, mu: float, count: int, seed: int) -> Rows:
    n = view.n_samples
    rows = Rows.identity(n, min(count, n))
    if rows.columns.shape[1] == 1:
        return rows
    if n <= count and view.kind != "neighbors":
        # Lists would leave out each row's worst.
        weights = view_graph(view, n_neighbors, mu).weights
        others = np.argsort(np.where(np.eye(n, dtype=bool), -np.inf, -weights), kind="stable")
        return Rows(others.astype(np.int32), np.take_along_axis(weights, others, axis=1))

    listed = search(view, max(list_length(n_neighbors), count - 1), seed=seed)
    lists = listed.positions
    if listed.is_distance:
        _fill_heat_kernel(rows, lists, listed.values, n_neighbors, mu)
        return rows
    width = min(lists.shape[1], rows.columns.shape[1] - 1)
    rows.columns[:, 1 : width + 1] = lists[:, :width]
    if view.kind == "similarity":
        own = view.matrix.diagonal() / listed.unit
        largest = max(float(listed.values.max()), own.max(), _TINY)
        rows.values[:, 0] = np.maximum(own, 0) / largest
        rows.values[:, 1 : width + 1] = np.maximum(listed.values[:, :width], 0) / largest
    else:
        rows.values[:, 1 : width + 1] = np.exp(-np.arange(1, width + 1) / n_neighbors)
    rows.values[rows.columns < 0] = 0
    # A sample with nothing to diffuse to stays where it is.
    rows.values[rows.values[:, :n_neighbors].sum(axis=1) < _TINY, 0] = 1
    return rows


def _fill_heat_kernel(
    rows: Rows, lists: np.ndarray, distances: np.ndarray, n_neighbors: int, mu: float
) -> None:
    scales = distances[:, :n_neighbors].mean(axis=1, dtype=np.float64)
    rows.values[:, 1:] = np.inf
    work = (lists, distances, scales, rows.columns, rows.values)
    thread_map(
        lambda block: kernels.offer_listed(*work, block.start, block.stop),
        blocks(len(lists), _ROWS_PER_BLOCK),
    )
    if n_neighbors > 1:
        kernels.offer_listing(*work, n_neighbors)
    ratios = rows.values[:, 1:]
    with np.errstate(over="ignore"):
        ratios *= ratios
        ratios *= -4 / mu
    np.exp(ratios, out=ratios)
    ratios[ratios < _TINY] = 0


def _with_borrowed(
    columns: np.ndarray, values: np.ndarray, units: np.ndarray, view: int, count: int
) -> Rows:
    n = columns.shape[1]
    rows = Rows.identity(n, min(count, n))
    present = np.ascontiguousarray(columns[:, :, 0].T >= 0)
    work = (columns, values, present, units, view, rows.columns, rows.values)
    thread_map(
        lambda block: kernels.borrow(*work, block.start, block.stop),
        blocks(n, max(_ROWS_PER_BLOCK, n // 64)),
    )
    return rows
