"""k-means: Lloyd's iteration, and the repeated rounds of the AdaAM slides."""

import math
from functools import cache
from typing import Any

import numpy as np

from metricfuse._core.arrays import as_matrix, dense, refuse_non_finite
from metricfuse._core.errors import InputError
from metricfuse._core.parallel import blocks, one_blas_thread, thread_map
from metricfuse._core.parameters import require_integer
from metricfuse.cluster.kmeans_kernels import assign, move
from metricfuse.distances.pairwise import pairwise_distances

_RESTARTS = 10
_MAX_STEPS = 300
_TILE = 512
_ROWS_PER_BLOCK = 8192
# Clusters that hold less of the variance than this are too tight for float32 products.
_TIGHT = 1e-3


def kmeans_rounds(embedding: Any, n_clusters: int, rounds: int, seed: int) -> np.ndarray:
    """One clustering a row, each the best of 10 runs by within-cluster sum of squares."""
    require_integer("n_clusters", n_clusters, 1)
    require_integer("rounds", rounds, 1)
    points = _standardised(embedding)
    if n_clusters > len(points):
        raise InputError(f"{len(points)} samples cannot form {n_clusters} clusters")
    variance = np.einsum("ij,ij->", points, points)
    points_as = cache(lambda dtype: points.astype(dtype, copy=False))

    def best_run(round_seed: np.random.SeedSequence) -> np.ndarray:
        for dtype in (np.float32, np.float64):
            starts = _spread_starts(points_as(dtype), n_clusters, np.random.default_rng(round_seed))
            labels, _, explained = lloyd(points_as(dtype), starts)
            if explained.max() < (1 - _TIGHT) * variance:
                break
        return labels[explained.argmax()]

    with one_blas_thread():
        return np.array(thread_map(best_run, np.random.SeedSequence(seed).spawn(rounds)))


def _standardised(embedding: Any) -> np.ndarray:
    """Centred and of unit size, so that neither an offset nor the unit costs precision."""
    matrix = as_matrix(embedding)
    refuse_non_finite(matrix)
    points = dense(matrix).astype(np.float64)
    points -= points.mean(axis=0)
    points /= max(points.max(), -points.min()) or 1
    return points


def _spread_starts(points: np.ndarray, n_clusters: int, rng: np.random.Generator) -> np.ndarray:
    """Greedy k-means++ for each restart: of a few draws, take the one that helps most."""
    n, restarts = len(points), np.arange(_RESTARTS)
    squares = np.einsum("ij,ij->i", points, points)
    nearest = np.full((_RESTARTS, n), np.inf, points.dtype)
    drawn = rng.integers(n, size=(_RESTARTS, 1))
    chosen = np.empty((_RESTARTS, n_clusters), np.intp)
    for cluster in range(n_clusters):
        if cluster:
            totals = nearest.cumsum(axis=1, dtype=np.float64)
            targets = totals[:, -1:] * rng.random((_RESTARTS, 2 + int(math.log(n_clusters))))
            drawn = np.array(list(map(np.searchsorted, totals, targets)))
        distances = (-2 * points[drawn.ravel()] @ points.T).reshape(_RESTARTS, -1, n)
        distances += squares
        distances += squares[drawn][..., None]
        np.minimum(distances, nearest[:, None], out=distances)
        best = distances.sum(axis=2).argmin(axis=1)
        chosen[:, cluster] = drawn[restarts, best]
        nearest = np.maximum(distances[restarts, best], 0)
    return points[chosen]


def lloyd(
    points: np.ndarray, starts: np.ndarray, max_steps: int = _MAX_STEPS
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From each set of centres, iterate until no point moves. An empty cluster keeps its centre.

    Returns each run's labels and centres, and the points' sum of squares less that within its
    clusters. Unlike scikit-learn's, they do not vary with the threads, if BLAS is held to one.
    """
    centres = starts.copy()
    labels = np.full((len(centres), len(points)), -1, np.int32)
    sums, counts = np.zeros(centres.shape), np.zeros(centres.shape[:2], np.intp)
    runs = np.arange(len(centres))
    for _ in range(max_steps):
        runs = runs[move(points, _nearest(points, centres[runs]), runs, labels, sums, counts) > 0]
        if not len(runs):
            break
        for run in runs:
            sizes = counts[run, :, None]
            np.divide(sums[run], sizes, out=centres[run], where=sizes > 0)
    explained = np.einsum("rci,rci->rc", sums, sums) / np.maximum(counts, 1)
    return labels, centres, explained.sum(axis=1)


def with_held_back(rounds: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Extend each clustering of the first points: the others join their nearest centre."""
    fitted, held_back = np.split(points, [rounds.shape[1]])
    if not len(held_back):
        return rounds
    extended = []
    for clusters in rounds:
        used = np.unique(clusters)
        centres = np.array([fitted[clusters == cluster].mean(axis=0) for cluster in used])
        parts = (held_back[rows] for rows in blocks(len(held_back), _ROWS_PER_BLOCK))
        nearest = [pairwise_distances(part, centres).argmin(axis=1) for part in parts]
        extended.append(np.append(clusters, used[np.concatenate(nearest)]))
    return np.array(extended)


def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """For each set of centres, that of each point. All sets share one product."""
    stacked = centres.reshape(-1, points.shape[1])
    half_squares = np.einsum("ij,ij->i", stacked, stacked) / 2
    nearest = np.empty((len(centres), len(points)), np.int32)
    thread_map(
        lambda tile: assign(stacked @ points[tile].T, half_squares, tile.start, nearest),
        blocks(len(points), _TILE),
    )
    return nearest
