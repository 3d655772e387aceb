"""Numba kernels for the co-transduction of one query. The query is always candidate 0."""

import numpy as np

from metricfuse._core.simd import kernel

# The steps of each propagation. Run to the end, it would take every score toward one value.
PROPAGATION_STEPS = 20

# One view's edges between candidates, as the (indptr, indices, data) of a CSR matrix.
Edges = tuple[np.ndarray, np.ndarray, np.ndarray]


@kernel
def _edges_among(
    candidates: np.ndarray, places: np.ndarray, neighbors: np.ndarray, transitions: np.ndarray
) -> Edges:
    starts = np.zeros(len(candidates) + 1, np.uint32)
    targets = np.empty(len(candidates) * neighbors.shape[1], np.uint32)
    weights = np.empty(len(targets))
    size = 0
    for i, sample in enumerate(candidates):
        for k in range(neighbors.shape[1]):
            place = places[neighbors[sample, k]]
            if place >= 0:
                targets[size], weights[size] = place, transitions[sample, k]
                size += 1
        starts[i + 1] = size
    return starts, targets, weights


@kernel
def _propagate(edges: Edges, pool: np.ndarray) -> np.ndarray:
    """f <- P f with the pool held at 1: the chance that a short walk reaches the pool."""
    starts, targets, weights = edges
    scores, updated = pool.astype(np.float64), pool.astype(np.float64)
    for _ in range(PROPAGATION_STEPS):
        for i in range(len(pool)):
            if not pool[i]:
                total = 0.0
                for edge in range(starts[i], starts[i + 1]):
                    total += weights[edge] * scores[targets[edge]]
                updated[i] = total
        scores, updated = updated, scores
    return scores


@kernel
def _hand_over(scores: np.ndarray, view: int, n_exchanged: int, pools: np.ndarray) -> None:
    """Move the samples with the best positive scores into the other views' pools."""
    for _ in range(n_exchanged):
        best = 0
        for i in range(len(scores)):
            if scores[i] > scores[best]:
                best = i
        if scores[best] <= 0:
            return
        scores[best] = 0
        for other in range(len(pools)):
            if other != view:
                pools[other, best] = True


@kernel
def transduce(
    candidates: np.ndarray,
    neighbors: np.ndarray,
    transitions: np.ndarray,
    n_exchanged: int,
    n_iter: int,
) -> np.ndarray:
    """The candidates' scores, summed over views and rounds. Graphs are (view, sample, edge)."""
    n_views, n_samples, _ = neighbors.shape
    places = np.full(n_samples, -1, np.int32)
    # Loops throughout: Numba takes half a minute longer to compile the same array expressions.
    for place, sample in enumerate(candidates):
        places[sample] = place
    edges = [_edges_among(candidates, places, neighbors[v], transitions[v]) for v in range(n_views)]
    pools = np.zeros((n_views, len(candidates)), np.bool_)
    for view in range(n_views):
        pools[view, 0] = True
    total = np.zeros(len(candidates))
    for _ in range(n_iter):
        before = pools.copy()
        for view in range(n_views):
            scores = _propagate(edges[view], before[view])
            for i in range(len(candidates)):
                total[i] += scores[i]
                for other in range(n_views):
                    if before[other, i]:
                        scores[i] = 0
            _hand_over(scores, view, n_exchanged, pools)
    return total


@kernel
def add_rows(matrix: np.ndarray, rows: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """out += weights @ matrix[rows], without copying the rows."""
    for k in range(len(rows)):
        row, weight = matrix[rows[k]], weights[k]
        for j in range(len(out)):
            out[j] += weight * row[j]
