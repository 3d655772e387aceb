"""Kernels that propose which points of two contours correspond, from features of the points.

A proposal pairs source point i with target point (shift + i), or with (shift - i) of the
target's mirror image. It is coded as shift, or as shift + n_points when mirrored.
"""

import numpy as np

from metricfuse._core.simd import LANES, kernel, load, multiply_add, splat, store


@kernel
def propose(source: np.ndarray, targets: np.ndarray, mirror: bool, count: int) -> np.ndarray:
    """The `count` distinct proposals under which the features correlate best, for each lane.

    `source` is (points, features) and `targets` is (points, features, LANES).
    """
    n = len(source)
    scores = _correlations(source, targets, mirror)
    proposals = np.empty((count, LANES), np.intp)
    for lane in range(LANES):
        for rank in range(count):
            best = proposals[rank, lane] = scores[:, lane].argmax()
            # Proposals this close would converge to the same fit.
            for near in range(best - n // 12, best + n // 12 + 1):
                scores[best // n * n + near % n, lane] = -np.inf
    return proposals


@kernel
def _correlations(source: np.ndarray, targets: np.ndarray, mirror: bool) -> np.ndarray:
    n, n_features = source.shape
    scores = np.empty((2 * n, LANES), np.float32)
    for shift in range(n):
        upright = mirrored = splat(0)
        ahead = behind = shift
        for i in range(n):
            upright_point = mirrored_point = splat(0)
            for feature in range(n_features):
                value = splat(source[i, feature])
                forward = load(targets, (ahead * n_features + feature) * LANES)
                backward = load(targets, (behind * n_features + feature) * LANES)
                upright_point = multiply_add(value, forward, upright_point)
                mirrored_point = multiply_add(value, backward, mirrored_point)
            upright, mirrored = upright + upright_point, mirrored + mirrored_point
            ahead = ahead + 1 if ahead < n - 1 else 0
            behind = behind - 1 if behind else n - 1
        store(scores, shift * LANES, upright)
        store(scores, (n + shift) * LANES, mirrored)
    return scores if mirror else scores[:n]


@kernel
def align(targets: np.ndarray, proposals: np.ndarray, aligned: np.ndarray) -> None:
    """Copy (points, 2, LANES) coordinates so that each lane's proposal pairs point i with i."""
    n = len(targets)
    for lane in range(LANES):
        mirrored, j = divmod(proposals[lane], n)
        for i in range(n):
            aligned[i, 0, lane] = targets[j, 0, lane]
            aligned[i, 1, lane] = -targets[j, 1, lane] if mirrored else targets[j, 1, lane]
            j += n - 1 if mirrored else 1
            if j >= n:
                j -= n
