"""Give a cluster to samples that k-means did not see."""

import numpy as np
from scipy.spatial.distance import cdist

_ROWS_PER_BLOCK = 8192


def with_held_back(rounds: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Extend each clustering of the first points: the others join their nearest centre."""
    fitted, held_back = np.split(points, [rounds.shape[1]])
    extended = []
    for clusters in rounds:
        used = np.unique(clusters)
        centres = [fitted[clusters == cluster].mean(axis=0) for cluster in used]
        parts = np.array_split(held_back, 1 + len(held_back) // _ROWS_PER_BLOCK)
        nearest = np.concatenate([cdist(part, centres).argmin(axis=1) for part in parts])
        extended.append(np.append(clusters, used[nearest]))
    return np.array(extended)
