"""Cross diffusion unrolled: a weighted sum of terms, one for each length of walk.

Term t is the mean of A A', where A is a product of t kernel matrices S and no view follows itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from metricfuse.fusion.crdp.sparse.weights import Rows
from metricfuse.neighbors.sparse_rows import fixed_width


@dataclass(frozen=True)
class KernelMatrices:
    """Every view's S, as arrays of shape (views, samples, K)."""

    neighbors: np.ndarray  # int32; a spare place holds the sample itself
    shares: np.ndarray  # float32; each row sums to 1

    @classmethod
    def of(cls, weights: Sequence[Rows], n_neighbors: int) -> "KernelMatrices":
        neighbors = np.stack([rows.columns[:, :n_neighbors] for rows in weights])
        shares = np.stack([rows.values[:, :n_neighbors] for rows in weights])
        shares /= shares.sum(axis=2, keepdims=True)
        return cls(np.where(neighbors >= 0, neighbors, neighbors[..., :1]), shares)

    @property
    def n_views(self) -> int:
        return self.neighbors.shape[0]

    @property
    def n_samples(self) -> int:
        return self.neighbors.shape[1]

    @property
    def mobility(self) -> np.ndarray:
        """For each sample, the chance that a step leaves it."""
        return 1 - self.shares[:, :, 0].mean(axis=0)

    def matrix(self, view: int) -> sparse.csr_array:
        return fixed_width(self.neighbors[view], self.shares[view], self.n_samples)


def term_weights(eta: float, n_iter: int) -> np.ndarray:
    """Each step's eta I starts a term. The first status matrix is taken to be S S'."""
    return np.array([*[eta] * n_iter, 0, 1], float)
