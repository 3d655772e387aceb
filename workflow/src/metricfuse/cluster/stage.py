"""The clustering of every fusion and single view.

It is regularised spectral clustering of the overlaps of short walks, which stay in factored form.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from metricfuse._core.errors import InputError
from metricfuse._core.parameters import require_integer
from metricfuse.cluster.comparison import adjusted_rand_index, contingency
from metricfuse.cluster.eigensolver import leading_pairs
from metricfuse.cluster.partition import best_partition, by_size, vectors_wanted
from metricfuse.cluster.pieces import Separation, find_pieces, joined_pieces
from metricfuse.neighbors.products import product
from metricfuse.neighbors.sparse_rows import divided
from metricfuse.neighbors.walks import WalkGraph, short_walks, transitions

# Added to every degree, as a share of their mean. A few strays have small degrees, so their
# eigenvalue falls far more than that of a real cluster.
_REGULARISATION = 0.1
# Ratios between smaller eigenvalues are rounding.
_MIN_EIGENVALUE = 1e-3
# Among more samples, the largest ratio falls on some accident far down the spectrum.
_MAX_FOR_RATIOS = 12_000
MANY_SAMPLES = 50_000
_MAX_CHOSEN, _MAX_CHOSEN_AMONG_MANY = 150, 50
RESAMPLES = 3
_RESAMPLED_SHARE = 0.8


# Cuts through a single cloud reach about 0.7.
STABLE = 0.8


@dataclass(frozen=True)
class Clustering:
    labels: np.ndarray  # from 0, the largest cluster first
    stability: float  # the mean adjusted Rand index with the clusters of subsamples, or NaN
    gaps: dict[int, float]  # the evidence for each number of clusters, if one was suggested
    suggested: int
    is_clear: bool  # whether that many clusters are stable
    n_pieces: int


def check_cluster_count(n_clusters: int | None, n_samples: int) -> None:
    if n_clusters is not None:
        require_integer("n_clusters", n_clusters, 1)
        if n_clusters > n_samples:
            raise InputError(f"{n_samples} samples cannot form {n_clusters} clusters")


def find_clusters(
    graph: WalkGraph,
    n_clusters: int | None,
    seed: int,
    separation: Separation,
    *,
    duplicates: np.ndarray | None = None,
    n_resamples: int | None = None,
    suggest: bool = True,
) -> Clustering:
    """Cluster a graph, and then `n_resamples` random subsamples to see how much of it holds.

    With `suggest`, a number of clusters is chosen and tried even if another is given. Each sample
    takes the cluster of the one that `duplicates` gives for it.
    """
    n, evidence, places = len(graph.order), graph.evidence, np.argsort(graph.order)
    check_cluster_count(n_clusters, n)
    given = int(n_clusters or 0)
    most = _MAX_CHOSEN if n <= MANY_SAMPLES else _MAX_CHOSEN_AMONG_MANY
    most = min(max(n // 3, 2), most, n - 1) if suggest or not given else 0
    spectrum = _Spectrum(evidence, graph.n_neighbors, max(given, most), seed)
    gaps = spectrum.gaps(most)
    suggested = max(gaps, key=gaps.__getitem__, default=1) if most else given
    used = given or suggested
    labels = {count: spectrum.clusters(count) for count in {used, suggested}}
    pieces, n_pieces = find_pieces(spectrum.steps, used)
    del spectrum
    if n_pieces > used:
        degrees = evidence.sum(axis=0)
        labels[used] = joined_pieces(pieces, used, degrees, lambda s: separation(graph.order[s]))

    random = np.random.default_rng(seed)
    scores: dict[int, list[float]] = {count: [] for count in labels}
    if n_resamples is None:  # Each subsample costs as much as the clustering itself.
        n_resamples = RESAMPLES if n <= MANY_SAMPLES else 1
    for _ in range(n_resamples):
        kept = np.sort(random.permutation(n)[: int(np.ceil(_RESAMPLED_SHARE * n))])
        again = _Spectrum(evidence[kept][:, kept], graph.n_neighbors, max(labels), seed)
        for count, found in labels.items():
            regrouped = again.clusters(min(int(found.max()) + 1, len(kept)))
            scores[count].append(adjusted_rand_index(contingency(found[kept], regrouped)))
        del again
    stability = {count: float(np.mean(values or np.nan)) for count, values in scores.items()}

    found = labels[used] if duplicates is None else labels[used][places[duplicates[graph.order]]]
    is_clear, n_suggested = stability[suggested] >= STABLE, int(labels[suggested].max()) + 1
    return Clustering(
        by_size(found)[places], stability[used], gaps, n_suggested, is_clear, n_pieces
    )


class _Spectrum:
    """Enough leading eigenvectors of the normalised overlaps for up to `most` clusters."""

    def __init__(self, evidence: sparse.csr_array, size: int, most: int, seed: int) -> None:
        n, self._seed = evidence.shape[0], seed
        # Mutual edges close off small pockets, which would compete with the clusters.
        self.steps = transitions(evidence, size, mutual=False)
        factor = short_walks(self.steps)
        degrees = factor @ factor.sum(axis=0)
        self._roots = np.sqrt(degrees + _REGULARISATION * degrees.mean())
        self._factor = factor = divided(factor, self._roots)
        self._transpose = factor.T.tocsr()
        count = min(max(vectors_wanted(most), most + 1), n)
        self._values, self._vectors = leading_pairs(self._times, n, count, seed)

    def gaps(self, most: int) -> dict[int, float]:
        """For each number of clusters from 2 up, the fall to the next eigenvalue."""
        values = np.maximum(self._values[: most + 1], _MIN_EIGENVALUE)
        levels = np.log(values) if len(self._roots) <= _MAX_FOR_RATIOS else values
        return dict(enumerate((-np.diff(levels[1:])).tolist(), start=2))

    def clusters(self, count: int) -> np.ndarray:
        return by_size(best_partition(self._vectors, self._times, self._roots, count, self._seed))

    def _times(self, block: np.ndarray) -> np.ndarray:
        return product(self._factor, product(self._transpose, block))
