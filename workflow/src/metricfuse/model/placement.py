"""Place new samples among fitted ones, without refitting.

A new sample takes one step to its K nearest in each view that it has, and from there one step
along the fused neighbour lists. Only those lists are needed, so it works for every method.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix
from metricfuse._core.parallel import blocks
from metricfuse.distances.pairwise import pairwise_distances
from metricfuse.io.model import FittedView, Model
from metricfuse.own.neighbors import Neighbors

_ENTRIES_PER_BLOCK = 2**23
# Each block checks and centres all fitted features again.
_FEWEST_PER_BLOCK = 32
_SAMPLES_PER_BLOCK = 2048
_VOTERS = 20
_FAR = 2  # times the largest scale among the fitted samples


@dataclass(frozen=True)
class NewView:
    fitted: FittedView
    rows: np.ndarray  # the positions of its samples among all new ones
    matrix: Matrix  # prepared features, or columns and positions that follow `fitted.rows`


@dataclass(frozen=True)
class Placement:
    neighbors: Neighbors  # among the fitted samples
    clusters: np.ndarray  # -1 for a sample with no neighbours
    far: list[np.ndarray]  # for each view, the new samples that lie far from all fitted ones


def place(model: Model, views: Sequence[NewView], namesakes: np.ndarray, count: int) -> Placement:
    """`namesakes` gives each new sample a fitted one that is not to be listed, or -1."""
    n, n_new = len(model.ids), len(namesakes)
    first_step, far = sparse.csr_array((n_new, n)), []
    for view in views:
        for_view, is_far = _first_step(view, model)
        entries = _rows_summing_to_one(for_view).tocoo()
        places = (view.rows[entries.row], view.fitted.rows[entries.col])
        # A view without weight still places the samples that have no other.
        weight = max(view.fitted.weight, 1e-9)
        first_step += sparse.csr_array((weight * entries.data, places), (n_new, n))
        far.append(view.rows[is_far])
    # A sample is as close to itself as to its best neighbour.
    best = model.neighbors.scores[:, 0].astype(float)
    fused = model.neighbors.as_matrix(n) + sparse.diags_array(np.where(best > 0, best, 1))
    first_step, second_step = _rows_summing_to_one(first_step), _rows_summing_to_one(fused)

    parts = []
    for rows in blocks(n_new, _SAMPLES_PER_BLOCK):
        reached = first_step[rows] @ second_step
        reached.data[reached.indices == np.repeat(namesakes[rows], np.diff(reached.indptr))] = 0
        parts.append(Neighbors.from_similarities(reached, max(count, _VOTERS), square=False))
    neighbors = Neighbors(
        np.vstack([p.positions for p in parts]), np.vstack([p.scores for p in parts])
    )
    return Placement(neighbors, _vote(neighbors, model.clusters), far)


def _first_step(view: NewView, model: Model) -> tuple[sparse.csr_array, np.ndarray]:
    """The similarities of each new sample to its K nearest, and whether those are far away."""
    n_fitted = len(view.fitted.rows)
    k = min(model.n_neighbors, n_fitted)
    is_far = np.zeros(len(view.rows), bool)
    if view.fitted.kind == "neighbors":
        return Neighbors.from_ranks(view.matrix[:, :k], k).as_matrix(n_fitted), is_far
    parts, scales = [], view.fitted.scales
    for rows in blocks(len(view.rows), max(_ENTRIES_PER_BLOCK // n_fitted, _FEWEST_PER_BLOCK)):
        block = view.matrix[rows]
        if view.fitted.features is not None:
            block = pairwise_distances(block, view.fitted.features, metric=str(view.fitted.metric))
        if scales is not None:
            own_scales = np.partition(block, k - 1, axis=1)[:, :k].mean(axis=1)
            is_far[rows] = own_scales > _FAR * scales.max()
            ratios = 2 * block / np.maximum(own_scales[:, None] + scales, 1e-300)
            with np.errstate(over="ignore"):
                block = np.exp(-(ratios**2) / model.mu)
        parts.append(Neighbors.from_similarities(block, k, square=False).as_matrix(n_fitted))
    return sparse.vstack(parts, "csr"), is_far


def _rows_summing_to_one(matrix: sparse.csr_array) -> sparse.csr_array:
    sums = matrix.sum(axis=1)
    return (sparse.diags_array(1 / np.where(sums > 0, sums, 1)) @ matrix).tocsr()


def _vote(neighbors: Neighbors, clusters: np.ndarray) -> np.ndarray:
    """Each neighbour votes with its score squared, so that a small cluster is not outnumbered."""
    positions, scores = neighbors.positions[:, :_VOTERS], neighbors.scores[:, :_VOTERS]
    votes = np.zeros((len(positions), clusters.max() + 1))
    np.add.at(
        votes, (np.arange(len(votes))[:, None], clusters[positions]), scores.astype(float) ** 2
    )
    return np.where(positions[:, 0] >= 0, votes.argmax(axis=1), -1)
