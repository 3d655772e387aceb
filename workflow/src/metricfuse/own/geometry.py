"""What a run asks of one view, whichever kind it is."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from metricfuse._core.parallel import blocks
from metricfuse.data.lists import renumbered
from metricfuse.distances.pairwise import pairwise_distances
from metricfuse.fusion.partial import PartialView
from metricfuse.graph.neighbors import top_neighbors
from metricfuse.graph.views import View
from metricfuse.neighbors.search import ListedView
from metricfuse.own.neighbors import Neighbors

_ENTRIES_PER_BLOCK = 30_000_000


def with_distances(partial: PartialView) -> PartialView:
    """Features replaced by their distances, for a view that is used several times."""
    view = partial.view
    if view.holds_features:
        view = View(pairwise_distances(view.matrix, metric=view.metric), "precomputed")
    return replace(partial, view=view)


class Nearest(NamedTuple):
    positions: np.ndarray  # a row for each of all samples, best first, padded with -1
    scales: np.ndarray | None  # for the view's own samples, the mean distance to their K nearest
    originals: np.ndarray  # for each sample, the first that is identical in this view; -1 if absent


def nearest(partial: PartialView, n_samples: int, count: int, n_neighbors: int) -> Nearest:
    """Each sample's nearest in this view alone."""
    originals = np.full(n_samples, -1)
    originals[partial.rows] = partial.rows
    view, scales = partial.view, None
    if view.metric == "neighbors":
        lists = view.matrix
        if isinstance(view, ListedView) and view.is_distance:
            scales = view.values[:, :n_neighbors].mean(axis=1, dtype=float) * view.unit
            originals[partial.rows] = partial.rows[_first_equals(view)]
    elif view.metric == "similarity":
        lists = Neighbors.from_similarities(view.matrix, count).positions
    else:
        lists, scales, first_equal = _by_distance(view, max(count, n_neighbors), n_neighbors)
        originals[partial.rows] = partial.rows[first_equal]
    lists = lists[:, :count]
    positions = np.full((n_samples, count), -1, np.int32)
    positions[partial.rows, : lists.shape[1]] = renumbered(lists, partial.rows)
    return Nearest(positions, scales, originals)


def _first_equals(view: ListedView) -> np.ndarray:
    """A list may hold only some of a sample's equals, so they are followed from list to list."""
    n = view.n_samples
    rows, ranks = np.nonzero(view.values == 0)
    # An unlisted equal ties with all others.
    others = np.maximum(view.matrix[rows, ranks], 0)
    links = sparse.csr_array((np.ones(len(rows), bool), (rows, others)), shape=(n, n))
    groups = connected_components(links, directed=False)[1]
    return np.unique(groups, return_index=True)[1][groups]


def _by_distance(view: View, count: int, n_neighbors: int) -> tuple[np.ndarray, ...]:
    """Each sample's nearest, its scale and its first equal, without an n x n matrix of our own."""
    parts = []
    for rows in blocks(view.n_samples, max(_ENTRIES_PER_BLOCK // view.n_samples, 1)):
        block = view.matrix[rows]
        if view.holds_features:
            block = pairwise_distances(block, view.matrix, metric=view.metric)
        lists = top_neighbors(block, count, is_distance=True, first_row=rows.start)
        scales = np.take_along_axis(block, lists[:, :n_neighbors], axis=1).mean(axis=1)
        parts.append((lists, scales, block.argmin(axis=1)))
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def restricted(partial: PartialView, samples: np.ndarray) -> PartialView:
    """The view of only the given samples, which are in ascending order."""
    kept = np.flatnonzero(np.isin(partial.rows, samples))
    rows = np.searchsorted(samples, partial.rows[kept])
    return replace(partial, view=partial.view.among(kept), rows=rows)


def separation(views: Sequence[PartialView], samples: np.ndarray) -> np.ndarray:
    """The distances between some samples, in units of each view's mean; 1 where none is known."""
    order = np.argsort(samples)
    total, counts = np.zeros((2, len(samples), len(samples)))
    for partial in views:
        part = restricted(partial, samples[order])
        if len(part.rows) < 2 or part.view.metric == "neighbors":
            continue
        matrix = with_distances(part).view.matrix
        if part.view.metric == "similarity":
            matrix = matrix.max() - matrix
        pairs = np.ix_(order[part.rows], order[part.rows])
        total[pairs] += matrix / (matrix.mean() or 1)
        counts[pairs] += 1
    return np.divide(total, counts, out=np.ones_like(total), where=counts > 0)
