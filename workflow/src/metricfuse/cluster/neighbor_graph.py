"""Spectral clustering of neighbour lists, in memory that grows linearly with the samples."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from metricfuse._core.errors import InputError
from metricfuse.cluster.partition import best_partition, by_size, vectors_wanted
from metricfuse.cluster.spectrum import (
    MOST_FOR_LANCZOS,
    among,
    eigengaps,
    leading_spectrum,
    normalised,
)
from metricfuse.data.lists import renumbered
from metricfuse.neighbors.locality import local_order
from metricfuse.neighbors.products import product

MOST_NEIGHBORS = 50
MOST_SUGGESTED = 50
# A group smaller than this is taken for outliers, unless the clusters themselves are that small.
_SMALLEST_GROUP = 5
# Edges below this share of a sample's weight only blur the pieces' repeated eigenvalue.
_NEGLIGIBLE = 1e-5
_CLEAR = 0.8

# Given some samples, returns a square matrix of how far apart they are.
Separation = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Clustering:
    labels: np.ndarray  # from 0, the largest cluster first
    gaps: dict[int, float]  # the evidence for each number of clusters; empty if not asked for
    suggested: int
    is_clear: bool  # whether that many clusters are much easier to cut apart than one more
    n_pieces: int
    stability: float | None = None  # agreement with the clusters of subsamples, if that was tried


def cluster_neighbors(
    positions: np.ndarray,
    scores: np.ndarray,
    n_clusters: int | None,
    seed: int,
    separation: Separation,
    *,
    twins: np.ndarray | None = None,
    suggest: bool = True,
) -> Clustering:
    """Cluster samples by their neighbours, best first, whose scores are zero where there is none.

    Without `n_clusters`, the suggested number is used. The graph says nothing about which of its
    pieces belong together, so `separation` is asked when there are more pieces than clusters.
    Samples with the same number in `twins` are identical, and are never parted.
    """
    n = len(positions)
    if n_clusters and n_clusters > n:
        raise InputError(f"{n} samples cannot form {n_clusters} clusters")
    order = local_order(positions) if n > MOST_FOR_LANCZOS else np.arange(n)
    places = np.argsort(order)
    found = _cluster_in_order(
        renumbered(positions[order, :MOST_NEIGHBORS], places),
        scores[order, :MOST_NEIGHBORS],
        n_clusters,
        seed,
        lambda samples: separation(order[samples]),
        order if twins is None else twins[order],
        suggest,
    )
    return replace(found, labels=by_size(found.labels[places]))


def _cluster_in_order(
    positions: np.ndarray,
    scores: np.ndarray,
    n_clusters: int | None,
    seed: int,
    separation: Separation,
    twins: np.ndarray,
    suggest: bool,
) -> Clustering:
    n = len(positions)
    smallest = int(np.clip(n // (4 * max(n_clusters or 0, 5)), 1, _SMALLEST_GROUP))
    graph = _graph(positions, scores, smallest)
    n_pieces, pieces = connected_components(graph, connection="strong")
    core = np.flatnonzero(np.bincount(pieces)[pieces] >= smallest)
    if len(core) < n / 2:
        core = np.arange(n)
    n_large = len(np.unique(pieces[core]))

    twins = np.unique(twins[core], return_inverse=True)[1]
    most = min(MOST_SUGGESTED, max(n // 3, 2), twins.max() + 1) + 1 if suggest else 0
    count = vectors_wanted(max(most, n_clusters or 0))
    core_graph = among(graph, core)
    values, vectors = leading_spectrum(core_graph, pieces[core], count, seed)
    gaps = eigengaps(values[:most]) if n_large < most else {}
    suggested = max(gaps, key=gaps.__getitem__, default=n_large)
    is_clear = not gaps or bool(1 - values[suggested - 1] < _CLEAR * (1 - values[suggested]))
    n_clusters = n_clusters or suggested

    groups = n_clusters + pieces
    if n_large < n_clusters:
        n_distinct = int(twins.max()) + 1
        vectors = vectors[:, : min(vectors_wanted(n_clusters), max(n_distinct, n_clusters))]
        if n_distinct < len(core):
            # Ties are broken by position, so identical samples differ a little in the graph.
            sums = np.zeros((n_distinct, vectors.shape[1]))
            np.add.at(sums, twins, vectors)
            vectors = sums[twins]
        matrix, roots = normalised(core_graph.astype(np.float32))
        times = partial(product, matrix)
        groups[core] = best_partition(vectors, times, roots, min(n_clusters, n_distinct), seed)
    groups = _merged(by_size(groups), n_clusters, graph.sum(axis=1), separation)
    return Clustering(groups, gaps, suggested, is_clear, n_pieces)


def count_pieces(positions: np.ndarray, scores: np.ndarray) -> int:
    return connected_components(_graph(positions, scores, _SMALLEST_GROUP), connection="strong")[0]


def _graph(positions: np.ndarray, scores: np.ndarray, smallest_group: int) -> sparse.csr_array:
    """Each sample spreads one unit of weight, so that an outlier stays tied to its neighbours."""
    n = len(positions)
    width = min(MOST_NEIGHBORS, max(n // 3, 1))
    positions, weights = positions[:, :width], scores[:, :width].astype(np.float64)
    # With its best few edges levelled, a handful of outliers cannot close itself off.
    cap = weights[:, [min(smallest_group, weights.shape[1]) - 1]]
    weights = np.minimum(weights, np.where(cap > 0, cap, np.inf))
    weights /= weights.sum(axis=1, keepdims=True).clip(1e-300)
    kept = weights > _NEGLIGIBLE
    starts = np.append(0, kept.sum(axis=1).cumsum()).astype(np.int32)
    directed = sparse.csr_array((weights[kept], positions[kept].astype(np.int32), starts), (n, n))
    del weights
    directed.sort_indices()
    return directed + directed.T


def _merged(
    groups: np.ndarray, n_clusters: int, degrees: np.ndarray, separation: Separation
) -> np.ndarray:
    """Join the smallest group to its nearest until few enough are left.

    Joining the closest pair instead would tend to leave one giant cluster and some crumbs.
    """
    sizes = np.bincount(groups).astype(float)
    if len(sizes) <= n_clusters:
        return groups
    by_degree = np.argsort(-degrees, kind="stable")
    hubs = by_degree[np.unique(groups[by_degree], return_index=True)[1]]
    apart = separation(hubs)
    owner = np.arange(len(sizes))
    for _ in range(len(sizes) - n_clusters):
        small = sizes.argmin()
        others = np.flatnonzero(np.isfinite(sizes))
        others = others[others != small]
        host = others[np.lexsort((sizes[others], apart[small, others]))[0]]
        owner[owner == small] = host
        sizes[host], sizes[small] = sizes[host] + sizes[small], np.inf
    return owner[groups]
