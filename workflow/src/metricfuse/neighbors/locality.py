"""Renumber samples so that neighbours lie near each other in memory."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from metricfuse.neighbors.products import product

_NEIGHBORS = 8
_SIGNALS = 16
_STEPS = 64
_LEAF = 32


def local_order(lists: np.ndarray) -> np.ndarray:
    """The positions of all samples, such that those that list each other tend to be close.

    Random signals, averaged over neighbours many times, serve as coordinates for a k-d tree.
    """
    n = len(lists)
    own = np.arange(n, dtype=np.int32)[:, None]
    nearest = np.hstack([own, lists[:, :_NEIGHBORS]])
    nearest = np.where(nearest >= 0, nearest, own)
    shares = np.full(nearest.size, 1 / nearest.shape[1], np.float32)
    starts = np.arange(n + 1) * nearest.shape[1]
    averaging = sparse.csr_array((shares, nearest.ravel(), starts), shape=(n, n))
    signals = np.random.default_rng(0).standard_normal((n, _SIGNALS), np.float32)
    for _ in range(_STEPS):
        signals = product(averaging, signals)
    return KDTree(signals, leafsize=_LEAF, balanced_tree=True).indices
