"""Approximate search by faiss's inverted file, tuned on each view until it finds nearly all.

k-means cuts the samples into cells, and a sample is compared only with those in the cells nearest
to it. Samples of one cell search together, so their candidates stay in cache. Unlike a graph
index, it gives the same lists on any number of threads.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from metricfuse._core.arrays import dense
from metricfuse._core.parallel import blocks, thread_map
from metricfuse.data.view import View
from metricfuse.distances.registry import metric_named
from metricfuse.neighbors.crowds import Crowds
from metricfuse.neighbors.exact import Found

WANTED_RECALL = 0.98
# The bound keeps time linear in n on data with no structure for an index to use.
MAX_CANDIDATES = 16_000
_MIN_CANDIDATES = 1000
_GROWTH = 2**0.25
_CELLS_PER_ROOT = 4
_TRAINING_PER_CELL = 24
_TRAINING_STEPS = 4
_TRIAL_SAMPLES = 256
_ROWS_PER_BLOCK = 1024
_WIDEST_SPARSE = 2048
# Squares of larger values could overflow float32.
_LARGEST = 1e15


def can_index(view: View) -> bool:
    if not view.holds_features:
        return False
    is_too_wide = sparse.issparse(view.matrix) and view.matrix.shape[1] > _WIDEST_SPARSE
    return not is_too_wide and (view.metric == "cosine" or metric_named(view.metric).power == 2)


class CellIndex:
    """The index of a view whose samples are put in `order`, which must be a shuffle."""

    def __init__(self, view: View, order: np.ndarray, count: int) -> None:
        import faiss
        from faiss.contrib.ivf_tools import add_preassigned

        self._faiss, self._count = faiss, count
        self._is_cosine = view.metric == "cosine"
        self._points, self._unit = _points(view, order)
        n, width = self._points.shape
        n_cells = max(min(round(_CELLS_PER_ROOT * n**0.5), n // _TRAINING_PER_CELL), 1)
        self._index = index = faiss.IndexIVFFlat(faiss.IndexFlatL2(width), width, n_cells)
        index.cp.niter, index.cp.min_points_per_centroid = _TRAINING_STEPS, 1
        self._map(index.train, [self._points[: _TRAINING_PER_CELL * n_cells]])
        cells = np.concatenate(
            self._map(lambda rows: index.quantizer.assign(self._points[rows], 1), _blocks(n))
        ).ravel()
        self._map(lambda points: add_preassigned(index, points, cells), [self._points])
        by_cell = np.argsort(cells, kind="stable")
        self.blocks = [by_cell[rows] for rows in _blocks(n)]
        self.recall = self._tune()

    def search(self, wanted: list[np.ndarray], keep: Callable[[np.ndarray, Found], None]) -> None:
        """Hand each wanted block to `keep`, with its lists and their distances."""

        crowds = Crowds(self._points)

        def search_block(rows: np.ndarray) -> None:
            lists, squares = self._nearest(rows)
            crowds.spread(rows, lists, squares)
            distances = np.sqrt(squares, dtype=float) * self._unit
            keep(rows, (lists, distances**2 / 2 if self._is_cosine else distances))

        self._map(search_block, wanted)

    def _nearest(self, rows: np.ndarray) -> Found:
        squares, lists = self._index.search(self._points[rows], self._count + 1)
        # A list may end early, and among duplicates a sample need not come first in its own.
        order = np.argsort((lists == rows[:, None]) | (lists < 0), axis=1, kind="stable")[:, :-1]
        lists, squares = (np.take_along_axis(x, order, axis=1) for x in (lists, squares))
        lists[lists == rows[:, None]] = -1
        return lists, np.maximum.accumulate(np.where(lists >= 0, squares, 0), axis=1)

    def _tune(self) -> float:
        """Allow more candidates until trial samples find enough of their true nearest."""
        points, index = self._points, self._index
        trials = np.array_split(np.arange(len(points))[-_TRIAL_SAMPLES:], 4)
        reaches = self._map(self._true_reach, trials)

        def recall_of(number: int) -> np.ndarray:
            lists, squares = self._nearest(trials[number])
            return (lists >= 0) & (squares <= reaches[number][:, None])

        candidates = float(max(_MIN_CANDIDATES, 2 * self._count))
        while True:
            index.max_codes = round(candidates)
            index.nprobe = min(int(2 * candidates * index.nlist / len(points)) + 1, index.nlist)
            recall = float(np.vstack(self._map(recall_of, range(len(trials)))).mean())
            if recall >= WANTED_RECALL or candidates >= min(MAX_CANDIDATES - 1, len(points)):
                return recall
            candidates *= _GROWTH

    def _true_reach(self, rows: np.ndarray) -> np.ndarray:
        """The squared distance to the last of the true nearest, with room for rounding."""
        nearest = self._faiss.knn(self._points[rows], self._points, self._count + 1)[1]
        gaps = (
            self._points[found] - self._points[row]
            for row, found in zip(rows, nearest, strict=True)
        )
        return np.array([(gap**2).sum(axis=1).max() for gap in gaps]) * (1 + 1e-5)

    def _map(self, work: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        """faiss rounds differently on more threads, so each of ours gives it one."""

        def alone(item: Any) -> Any:
            self._faiss.omp_set_num_threads(1)
            return work(item)

        with threadpool_limits(1):
            return thread_map(alone, items)


def _blocks(n: int) -> list[slice]:
    return blocks(n, _ROWS_PER_BLOCK)


def _points(view: View, order: np.ndarray) -> tuple[np.ndarray, float]:
    """The features in float32, centred and in a unit that keeps their differences, and the unit."""

    def block_of(rows: slice) -> np.ndarray:
        block = dense(view.matrix[order[rows]]).astype(np.float64, copy=False)
        if view.metric != "cosine":
            return block
        # An all-zero row is orthogonal to every row but its like, as in `pairwise_distances`.
        block = np.column_stack([block, ~block.any(axis=1)])
        block /= np.abs(block).max(axis=1, keepdims=True)
        return block / np.linalg.norm(block, axis=1, keepdims=True)

    row_blocks = _blocks(len(order))
    first = block_of(row_blocks[0])
    centre = np.median(first, axis=0)
    sizes = np.abs(first - centre).max(axis=1)
    unit = float(np.median(sizes) or sizes.max() or 1)
    points = np.empty((len(order), first.shape[1]), np.float32)

    def fill(rows: slice) -> None:
        points[rows] = ((block_of(rows) - centre) / unit).clip(-_LARGEST, _LARGEST)

    thread_map(fill, row_blocks)
    return points, unit
