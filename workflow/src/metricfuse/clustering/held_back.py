"""Give a cluster to samples that k-means did not see."""

import numpy as np
from scipy.spatial.distance import cdist


def with_held_back(rounds: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Extend each clustering of the first points: the others join their nearest centre."""
    fitted, held_back = np.split(points, [rounds.shape[1]])
    extended = []
    for clusters in rounds:
        used = np.unique(clusters)
        centres = [fitted[clusters == cluster].mean(axis=0) for cluster in used]
        extended.append(np.append(clusters, used[cdist(held_back, centres).argmin(axis=1)]))
    return np.array(extended)
