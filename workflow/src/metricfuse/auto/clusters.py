"""Regularised spectral clustering of the overlaps of short walks, which stay in factored form."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from metricfuse._core.errors import InputError
from metricfuse._core.parameters import require_integer
from metricfuse.cluster.partition import best_partition, by_size, vectors_wanted
from metricfuse.cluster.spectrum import dense_pairs, suits_dense_solver
from metricfuse.cluster.subspace import leading_pairs
from metricfuse.fusion.auto.method import Fusion
from metricfuse.neighbors.products import product
from metricfuse.neighbors.sparse_rows import divided
from metricfuse.neighbors.walks import short_walks, transitions

# Added to every degree, as a share of their mean. A few strays have small degrees, so their
# eigenvalue falls far more than that of a real cluster.
_REGULARISATION = 0.1
# Ratios between smaller eigenvalues are rounding.
_LEAST_EIGENVALUE = 1e-3
# Among more samples, the largest ratio falls on some accident far down the spectrum.
_MOST_FOR_RATIOS = 12_000
MANY_SAMPLES = 50_000
_MOST_CHOSEN, _MOST_CHOSEN_AMONG_MANY = 150, 50
RESAMPLES = 3
_RESAMPLED_SHARE = 0.8


@dataclass(frozen=True)
class Clusters:
    labels: np.ndarray  # from 0, the largest cluster first
    stability: float  # the mean adjusted Rand index with the clusters of subsamples, or NaN
    # If a number of clusters was chosen or suggested: the evidence for each, the best, and its
    # stability.
    gaps: dict[int, float]
    suggested: int
    suggested_stability: float


def check_cluster_settings(n_clusters: int | None, n_resamples: int, n_samples: int) -> None:
    require_integer("n_resamples", n_resamples, 0)
    if n_clusters is not None:
        require_integer("n_clusters", n_clusters, 1)
        if n_clusters > n_samples:
            raise InputError(f"{n_samples} samples cannot form {n_clusters} clusters")


def find_clusters(
    fusion: Fusion,
    n_clusters: int | None = None,
    *,
    n_resamples: int = RESAMPLES,
    seed: int = 0,
    suggest: bool = False,
) -> Clusters:
    """Cluster a fusion, and then `n_resamples` random subsamples to see how much of it holds.

    With `suggest`, a number of clusters is chosen and tried even if another is given.
    """
    n = len(fusion.order)
    check_cluster_settings(n_clusters, n_resamples, n)
    given = int(n_clusters or 0)
    most = _MOST_CHOSEN if n <= MANY_SAMPLES else _MOST_CHOSEN_AMONG_MANY
    most = min(max(n // 3, 2), most, n - 1) if suggest or not given else 0
    spectrum = _Spectrum(fusion.evidence, fusion.n_neighbors, max(given, most), seed)
    gaps = spectrum.gaps(most)
    suggested = max(gaps, key=gaps.__getitem__, default=1) if most else given
    used = given or suggested
    labels = {count: spectrum.clusters(count) for count in {used, suggested}}
    del spectrum

    random = np.random.default_rng(seed)
    scores: dict[int, list[float]] = {count: [] for count in labels}
    for _ in range(n_resamples):
        kept = np.sort(random.permutation(n)[: int(np.ceil(_RESAMPLED_SHARE * n))])
        again = _Spectrum(fusion.evidence[kept][:, kept], fusion.n_neighbors, max(labels), seed)
        for count, found in labels.items():
            regrouped = again.clusters(min(int(found.max()) + 1, len(kept)))
            scores[count].append(adjusted_rand_score(found[kept], regrouped))
        del again
    stability = {count: float(np.mean(values or np.nan)) for count, values in scores.items()}
    in_place = labels[used][np.argsort(fusion.order)]
    n_suggested = int(labels[suggested].max()) + 1
    return Clusters(in_place, stability[used], gaps, n_suggested, stability[suggested])


class _Spectrum:
    """Enough leading eigenvectors of the normalised overlaps for up to `most` clusters."""

    def __init__(self, evidence: sparse.csr_array, size: int, most: int, seed: int) -> None:
        n, self._seed = evidence.shape[0], seed
        # Mutual edges close off small pockets, which would compete with the clusters.
        factor = short_walks(transitions(evidence, size, mutual=False))
        degrees = factor @ factor.sum(axis=0)
        self._roots = np.sqrt(degrees + _REGULARISATION * degrees.mean())
        self._factor = factor = divided(factor, self._roots)
        self._transpose = factor.T.tocsr()
        count = min(max(vectors_wanted(most), most + 1), n)
        if suits_dense_solver(n, count):
            precise = factor.astype(np.float64)
            self._values, self._vectors = dense_pairs(precise @ precise.T, count)
        else:
            self._values, self._vectors = leading_pairs(self._times, n, count, seed)

    def gaps(self, most: int) -> dict[int, float]:
        """For each number of clusters from 2 up, the fall to the next eigenvalue."""
        values = np.maximum(self._values[: most + 1], _LEAST_EIGENVALUE)
        levels = np.log(values) if len(self._roots) <= _MOST_FOR_RATIOS else values
        return dict(enumerate((-np.diff(levels[1:])).tolist(), start=2))

    def clusters(self, count: int) -> np.ndarray:
        return by_size(best_partition(self._vectors, self._times, self._roots, count, self._seed))

    def _times(self, block: np.ndarray) -> np.ndarray:
        return product(self._factor, product(self._transpose, block))
