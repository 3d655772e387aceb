"""The Numba loop of k-means. Several runs advance together, so that they share one product."""

import numpy as np

from metricfuse._core.simd import kernel


@kernel
def reassign(
    products: np.ndarray,
    half_squares: np.ndarray,
    points: np.ndarray,
    start: int,
    runs: np.ndarray,
    labels: np.ndarray,
    sums: np.ndarray,
    counts: np.ndarray,
    moves: np.ndarray,
) -> None:
    """Move the points from `start` on to their nearest centres, and update the clusters' totals.

    `products` and `half_squares` have a row for each centre of each of `runs`. Ties go to the
    first centre. A label of -1 means that the point has no cluster yet.
    """
    n_clusters, width = counts.shape[1], products.shape[1]
    best = np.empty(width, products.dtype)
    nearest = np.empty(width, np.int32)
    for slot, run in enumerate(runs):
        best[:] = np.inf
        for cluster in range(n_clusters):
            row = products[slot * n_clusters + cluster]
            half_square = half_squares[slot * n_clusters + cluster]
            for i in range(width):
                score = half_square - row[i]
                is_nearer = score < best[i]
                nearest[i] = np.int32(cluster) if is_nearer else nearest[i]
                best[i] = score if is_nearer else best[i]
        current = labels[run, start : start + width]
        for i in range(width):
            if nearest[i] != current[i]:
                if current[i] >= 0:
                    _add(sums[run, current[i]], points[start + i], -1.0)
                    counts[run, current[i]] -= 1
                _add(sums[run, nearest[i]], points[start + i], 1.0)
                counts[run, nearest[i]] += 1
                current[i] = nearest[i]
                moves[slot] += 1


@kernel
def _add(total: np.ndarray, point: np.ndarray, sign: float) -> None:
    for axis in range(len(total)):
        total[axis] += sign * point[axis]
