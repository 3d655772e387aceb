"""Regularised spectral clustering of the overlaps of short walks, which stay in factored form."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh, lobpcg
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from metricfuse.auto.fusion import Fusion
from metricfuse.auto.walks import short_walks, transitions
from metricfuse.clustering.kmeans import kmeans_rounds
from metricfuse.errors import InputError
from metricfuse.parameters import require_integer

# Added to every degree, as a share of their mean. A few strays have small degrees, so their
# eigenvalue falls far more than that of a real cluster.
_REGULARISATION = 0.1
_MOST_CHOSEN = 150
# Ratios between smaller eigenvalues are rounding.
_LEAST_EIGENVALUE = 1e-3
RESAMPLES = 3
_RESAMPLED_SHARE = 0.8
_DIRECT_LIMIT = 1000
_MOST_ITERATIONS = 200


@dataclass(frozen=True)
class Clusters:
    labels: np.ndarray  # from 0, the largest cluster first
    stability: float  # the mean adjusted Rand index with the clusters of subsamples, or NaN
    gaps: dict[int, float]  # the evidence for each number of clusters, if that was chosen here


def check_cluster_settings(n_clusters: int | None, n_resamples: int, n_samples: int) -> None:
    require_integer("n_resamples", n_resamples, 0)
    if n_clusters is not None:
        require_integer("n_clusters", n_clusters, 1)
        if n_clusters > n_samples:
            raise InputError(f"{n_samples} samples cannot form {n_clusters} clusters")


def find_clusters(
    fusion: Fusion, n_clusters: int | None = None, *, n_resamples: int = RESAMPLES, seed: int = 0
) -> Clusters:
    """Cluster a fusion, and then `n_resamples` random subsamples to see how much of it holds."""
    n = len(fusion.order)
    check_cluster_settings(n_clusters, n_resamples, n)
    labels, gaps = _cluster(fusion.evidence, fusion.n_neighbors, n_clusters, seed)
    random, scores = np.random.default_rng(seed), []
    for _ in range(n_resamples):
        kept = np.sort(random.permutation(n)[: int(np.ceil(_RESAMPLED_SHARE * n))])
        count = min(labels.max() + 1, len(kept))
        again, _ = _cluster(fusion.evidence[kept][:, kept], fusion.n_neighbors, count, seed)
        scores.append(adjusted_rand_score(labels[kept], again))
    stability = float(np.mean(scores)) if scores else np.nan
    return Clusters(labels[np.argsort(fusion.order)], stability, gaps)


def _cluster(
    evidence: sparse.csr_array, size: int, n_clusters: int | None, seed: int
) -> tuple[np.ndarray, dict[int, float]]:
    n = evidence.shape[0]
    # Mutual edges close off small pockets, which would compete with the clusters.
    factor = short_walks(transitions(evidence, size, mutual=False)).astype(np.float64)
    degrees = factor @ factor.sum(axis=0)
    degrees += _REGULARISATION * degrees.mean()
    factor.data /= np.repeat(np.sqrt(degrees), np.diff(factor.indptr))

    count = n_clusters or min(max(n // 3, 2) + 1, _MOST_CHOSEN + 1, n)
    with threadpool_limits(1):  # Rounding varies with the number of threads.
        values, vectors = _leading_eigenpairs(factor, count, seed)
    gaps = {}
    if n_clusters is None:
        values = np.maximum(values, _LEAST_EIGENVALUE)
        gaps = dict(enumerate((values[1:-1] / values[2:]).tolist(), start=2))
        n_clusters = max(gaps, key=gaps.__getitem__, default=1)
    embedding = vectors[:, :n_clusters]
    embedding = embedding / np.linalg.norm(embedding, axis=1, keepdims=True).clip(1e-300)
    groups = kmeans_rounds(embedding, int(n_clusters), 1, seed)[0]
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[groups], gaps


def _leading_eigenpairs(
    factor: sparse.csr_array, count: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Of factor @ factor.T, largest first."""
    n = factor.shape[0]
    if n <= _DIRECT_LIMIT or count > n // 8:
        values, vectors = eigh((factor @ factor.T).toarray(), subset_by_index=(n - count, n - 1))
    else:

        def apply(x: np.ndarray) -> np.ndarray:
            return factor @ (factor.T @ x)

        operator = LinearOperator((n, n), matvec=apply, matmat=apply, dtype=np.float64)
        random = np.random.default_rng(seed)
        try:
            start = random.normal(size=n)
            values, vectors = eigsh(
                operator, count, which="LA", v0=start, tol=1e-6, maxiter=_MOST_ITERATIONS
            )
        except ArpackError:
            warnings.warn("the eigenvectors did not converge, so clusters are rough", stacklevel=2)
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                start = random.normal(size=(n, count))
                values, vectors = lobpcg(operator, start, maxiter=_MOST_ITERATIONS)
    order = np.argsort(-values)
    return values[order], vectors[:, order]
