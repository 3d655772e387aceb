"""Search in float32 for Euclidean and cosine views: exactly, or by an inverted file.

k-means cuts the samples into cells, and a sample is compared only with those in the cells nearest
to it. How many cells is tuned on each view, until trial samples find nearly all of their nearest.
Unlike a graph index, it gives the same lists on any number of threads.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix, dense
from metricfuse._core.parallel import blocks, one_blas_thread, thread_map
from metricfuse._core.spill import release
from metricfuse.data.view import View
from metricfuse.distances.registry import metric_named
from metricfuse.neighbors.cells import Cells
from metricfuse.neighbors.kmeans import lloyd

WANTED_RECALL = 0.98
# The bound keeps time linear in n on data with no structure for an index to use.
MAX_CANDIDATES = 16_000
_MIN_CANDIDATES = 1000
_GROWTH = 2**0.25
_CELLS_PER_ROOT = 2.5
_TRAINING_PER_CELL = 24
_TRAINING_STEPS = 4
# In mean sizes. A larger cell, such as a crowd of identical samples, is split.
_MAX_CELL = 4
_TRIAL_SAMPLES = 256
_ROWS_PER_BLOCK = 1024
_WIDEST_SPARSE = 2048
# Squares of larger values could overflow float32.
_LARGEST = 1e15

Found = tuple[np.ndarray, np.ndarray]  # lists, and their distances or similarities


def can_index(view: View) -> bool:
    if not view.holds_features:
        return False
    is_too_wide = sparse.issparse(view.matrix) and view.matrix.shape[1] > _WIDEST_SPARSE
    return not is_too_wide and (view.metric == "cosine" or metric_named(view.metric).power == 2)


@dataclass(frozen=True, eq=False)
class Space:
    """Features as float32 points, centred and in a unit that keeps their differences."""

    is_cosine: bool
    origin: np.ndarray
    unit: float

    @classmethod
    def of(cls, some: Matrix, is_cosine: bool) -> Self:
        rows = _rows(some, is_cosine)
        origin = np.median(rows, axis=0)
        sizes = np.abs(rows - origin).max(axis=1)
        return cls(is_cosine, origin, float(np.median(sizes) or sizes.max() or 1))

    def points(self, matrix: Matrix, order: np.ndarray | None = None) -> np.ndarray:
        points = np.empty((matrix.shape[0], len(self.origin)), np.float32)

        def fill(rows: slice) -> None:
            block = _rows(matrix[rows if order is None else order[rows]], self.is_cosine)
            block -= self.origin
            block /= self.unit
            np.clip(block, -_LARGEST, _LARGEST, out=points[rows], casting="same_kind")

        thread_map(fill, _blocks(len(points)))
        return points

    def distances(self, squares: np.ndarray) -> np.ndarray:
        distances = np.sqrt(squares, dtype=float) * self.unit
        return distances**2 / 2 if self.is_cosine else distances


@dataclass(frozen=True, eq=False)
class Index:
    """What a model keeps of a view's search, to find the nearest of new samples."""

    space: Space
    centres: np.ndarray
    cells: np.ndarray  # of each of the view's rows
    n_visits: int

    def arrays(self) -> dict[str, Any]:
        own = {"centres": self.centres, "cells": self.cells, "visits": np.array(self.n_visits)}
        return own | {"origin": self.space.origin, "unit": np.array(self.space.unit)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], view: View) -> Self:
        """Raises ValueError for arrays that the scan, which checks no bounds, could not use."""
        space = Space(view.metric == "cosine", arrays["origin"], float(arrays["unit"]))
        centres, cells, n_visits = arrays["centres"], arrays["cells"], arrays["visits"].item()
        fits = can_index(view) and centres.dtype == np.float32 and cells.dtype.kind == "i"
        fits = fits and space.origin.shape == (view.matrix.shape[1] + space.is_cosine,)
        fits = fits and centres.shape[1:] == space.origin.shape and cells.shape == view.rows.shape
        fits = fits and 0 <= cells.min() <= cells.max() < len(centres) <= len(cells)
        fits = fits and isinstance(n_visits, int) and 0 < n_visits <= len(centres)
        fits = fits and np.isfinite(centres).all() and np.isfinite(space.origin).all()
        if not (fits and 0 < space.unit < np.inf):
            raise ValueError("its index does not fit its features")
        return cls(space, centres, cells, n_visits)


class Searcher:
    """The search of a view whose samples are put in `order`, which must be a shuffle."""

    def __init__(self, view: View, order: np.ndarray, count: int, *, exact: bool) -> None:
        self._space = Space.of(view.matrix[order[:_ROWS_PER_BLOCK]], view.metric == "cosine")
        self._points = points = self._space.points(view.matrix, order)
        release()
        self._count, self._n_visits = count, 0
        self.index: Index | None = None
        self.recall = np.nan
        if exact:
            self._cells, members = Cells(points), np.arange(len(points))
        else:
            centres, cells = _partition(points)
            self._centres, self._cells = Cells(centres), Cells(points, cells)
            members = self._cells.members[self._cells.members >= 0]
            self.recall = self._tune()
            by_row = np.empty(len(cells), np.int32)
            by_row[order] = cells
            self.index = Index(self._space, centres, by_row, self._n_visits)
        self.blocks = [members[rows] for rows in _blocks(len(points))]

    def search(self, wanted: list[np.ndarray], keep: Callable[[np.ndarray, Found], None]) -> None:
        """Hand each wanted block to `keep`, with its lists and their distances."""
        is_constant = not self._points[0].any() and not self._points.any()

        def search_block(rows: np.ndarray) -> None:
            lists, squares = self._nearest(rows, self._n_visits)
            keep(rows, (lists * 0 - 1 if is_constant else lists, self._space.distances(squares)))

        thread_map(search_block, wanted)

    def _nearest(self, rows: np.ndarray, n_visits: int) -> Found:
        queries, visits = self._points[rows], None
        if n_visits:
            visits = self._centres.nearest(queries, rows, n_visits, skip_own=False)[0]
        return self._cells.nearest(queries, rows, self._count, visits)

    def _tune(self) -> float:
        """Visit more cells until trial samples find enough of their true nearest."""
        n, n_cells = len(self._points), self._cells.count
        trials = np.array_split(np.arange(n)[-_TRIAL_SAMPLES:], 2)
        reaches = thread_map(lambda rows: self._nearest(rows, 0)[1][:, -1:], trials)

        def recall_of(number: int) -> np.ndarray:
            lists, squares = self._nearest(trials[number], self._n_visits)
            return (lists >= 0) & (squares <= reaches[number])

        candidates = float(max(_MIN_CANDIDATES, 2 * self._count))
        while True:
            self._n_visits = min(int(np.ceil(candidates * n_cells / n)), n_cells)
            recall = float(np.vstack(thread_map(recall_of, range(len(trials)))).mean())
            if recall >= WANTED_RECALL or candidates >= min(MAX_CANDIDATES - 1, n):
                return recall
            candidates *= _GROWTH


def _partition(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centres of cells, and each point's cell. None is empty, and a split one repeats."""
    n = len(points)
    count = max(min(round(_CELLS_PER_ROOT * n**0.5), n // _TRAINING_PER_CELL), 1)
    with one_blas_thread():
        training = points[: _TRAINING_PER_CELL * count]
        centres = lloyd(training, points[None, :count], _TRAINING_STEPS)[1][0]
    cells = _assigned(points, centres)
    n_parts = -(-np.bincount(cells, minlength=len(centres)) // (_MAX_CELL * n // count))
    by_cell = np.argsort(cells.astype(np.min_scalar_type(count)), kind="stable")
    cells = cells[by_cell]
    parts = np.empty(n, np.intp)
    parts[by_cell] = (n_parts.cumsum() - n_parts)[cells] + np.arange(n) % n_parts[cells]
    return np.repeat(centres, n_parts, axis=0), parts


def _assigned(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    cells = Cells(centres)

    def assign(rows: slice) -> np.ndarray:
        return cells.nearest(points[rows], np.full(rows.stop - rows.start, -1), 1)[0][:, 0]

    return np.concatenate(thread_map(assign, _blocks(len(points))))


def _blocks(n: int) -> list[slice]:
    return blocks(n, _ROWS_PER_BLOCK)


def _rows(matrix: Matrix, is_cosine: bool) -> np.ndarray:
    """A float64 copy, for the cosine with rows of unit length."""
    if not is_cosine:
        return dense(matrix).astype(np.float64)
    block = np.empty((matrix.shape[0], matrix.shape[1] + 1))
    block[:, :-1], block[:, -1] = dense(matrix), 0
    sizes = np.abs(block).max(axis=1)
    # An all-zero row is orthogonal to every row but its like, as in `pairwise_distances`.
    block[:, -1] = sizes == 0
    block /= np.where(sizes == 0, 1, sizes)[:, None]
    block /= np.sqrt(np.einsum("ij,ij->i", block, block))[:, None]
    return block
