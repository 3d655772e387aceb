"""Cross diffusion (CrDP): Wang, Jiang, Wang, Zhou and Tu, CVPR 2012."""

from collections.abc import Sequence
from typing import Any, Self

from sklearn.base import BaseEstimator

from metricfuse._core.parameters import require_integer, require_positive
from metricfuse.fusion.crdp.method import cross_diffusion
from metricfuse.graph.views import checked_views


class CrossDiffusion(BaseEstimator):
    """Fuse views by diffusing each one's similarities over the others' neighbour graphs.

    Parameters
    ----------
    n_neighbors : int, default=20
        K: how many samples, itself included, each sample diffuses to, and how many others set
        its local scale. Lowered with a warning if there are too few samples.
    mu : float, default=0.36
        The width of the heat kernel that turns distances into similarities.
    eta : float, default=1.0
        Added to the diagonal after each step.
    n_iter : int, default=20
        The number of steps.
    metric : str or list of str, default="euclidean"
        One for all views, or one for each. For features: "euclidean", "manhattan", "cosine",
        "chi2", or "l<p>" such as "l0.5". For a square matrix: "precomputed" (distances) or
        "similarity". For ranked lists: "neighbors", where each row holds the positions of a
        sample's nearest, best first and padded with -1, or in a DataFrame their IDs.
    engine : {"auto", "exact", "sparse"}, default="auto"
        The exact engine holds n x n matrices. The sparse one needs memory in proportion to n, and
        approximates. "auto" takes the exact one for up to 30,000 samples, if it fits in memory.

    Attributes
    ----------
    affinity_ : float32 array of shape (n_samples, n_samples)
        The fused similarities: symmetric, larger for closer samples. The sparse engine gives a
        CSR array with at least the 80 largest entries of each row and, below those, a random
        sample of the others, which serves spectral clustering and is not their values.
    convergence_ : array of shape (n_iter,)
        The paper's equation 7 after each step: the mean absolute difference between the
        symmetric parts of two views' status matrices, averaged over pairs of views. For a
        single view, the change from the step before. The sparse engine estimates it.
    engine_ : {"exact", "sparse"}
        The engine that ran.
    sample_ids_ : list or None
        The sample of each row of `affinity_`, if any view is a DataFrame.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from metricfuse import CrossDiffusion
    >>> X = load_iris().data
    >>> CrossDiffusion().fit([X[:, :2], X[:, 2:]]).affinity_.shape
    (150, 150)
    """

    def __init__(
        self,
        n_neighbors: int = 20,
        mu: float = 0.36,
        eta: float = 1.0,
        n_iter: int = 20,
        metric: str | Sequence[str] = "euclidean",
        engine: str = "auto",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.mu = mu
        self.eta = eta
        self.n_iter = n_iter
        self.metric = metric
        self.engine = engine

    def fit(self, views: Sequence[Any], y: None = None) -> Self:
        """Fuse a list of arrays, sparse matrices or DataFrames with samples in rows.

        DataFrames are joined on their index, in the order of the first. `y` is ignored.
        """
        require_integer("n_neighbors", self.n_neighbors, 1)
        require_integer("n_iter", self.n_iter, 0)
        require_positive("mu", self.mu)
        require_positive("eta", self.eta, allow_zero=True)
        checked, ids = checked_views(views, self.metric)
        self.affinity_, self.convergence_, self.engine_ = cross_diffusion(
            checked, int(self.n_neighbors), self.mu, self.eta, self.n_iter, self.engine
        )
        self.sample_ids_ = ids
        return self
