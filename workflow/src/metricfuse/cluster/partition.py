"""From eigenvectors to clusters, by the cut that they leave.

With as many eigenvectors as clusters, a long thin cluster takes a second one for its length, and
two others stay joined. So a few more groups are cut and then merged, and the best cut is kept.
"""

import numpy as np

from metricfuse.cluster.eigensolver import Operator, inner_products
from metricfuse.cluster.kmeans import kmeans_rounds, with_held_back
from metricfuse.neighbors.products import empty_block

_EXTRA_GROUPS = (1, 2, 4, 8)
# Among more clusters than this, one wrong cut matters little, and k-means is slow.
_MAX_REGROUPED = 50
# Added to each cluster's volume, as a share of their mean, so that crumbs do not count as clusters.
_PADDING = 0.05
_MIN_FITTED = 20_000
_FITTED_PER_CLUSTER = 50


def vectors_wanted(n_clusters: int) -> int:
    """Enough for `best_partition`, with that many clusters or fewer."""
    return max(n_clusters, min(n_clusters, _MAX_REGROUPED) + _EXTRA_GROUPS[-1])


def best_partition(
    vectors: np.ndarray, operator: Operator, roots: np.ndarray, n_clusters: int, seed: int
) -> np.ndarray:
    """Clusters for the graph D^-1/2 W D^-1/2, given its leading vectors and the roots of D."""
    most = vectors.shape[1] if 1 < n_clusters <= _MAX_REGROUPED else 0
    counts = [n_clusters + extra for extra in _EXTRA_GROUPS if n_clusters + extra <= most]
    plain = groups_of(vectors, n_clusters, seed)
    if not counts or plain.max() + 1 < n_clusters:
        return plain
    candidates = [plain, *(groups_of(vectors, count, seed) for count in counts)]
    merged = [_merged(groups, operator, roots, n_clusters) for groups in candidates]
    return max(merged, key=lambda candidate: candidate[1])[0]


def groups_of(vectors: np.ndarray, count: int, seed: int) -> np.ndarray:
    """k-means on the directions of the first vectors' rows; among many rows, on a sample."""
    n = len(vectors)
    n_fitted = max(_MIN_FITTED, _FITTED_PER_CLUSTER * count)
    order = np.random.default_rng(seed).permutation(n) if n > n_fitted else np.arange(n)
    points = directions(vectors[order, :count])
    groups = np.empty(n, np.intp)
    groups[order] = with_held_back(kmeans_rounds(points[:n_fitted], count, 1, seed), points)[0]
    return np.unique(groups, return_inverse=True)[1]


def directions(points: np.ndarray) -> np.ndarray:
    """Scale rows to unit length, in place. A row of zeros stays so."""
    points /= np.linalg.norm(points, axis=1, keepdims=True).clip(np.finfo(points.dtype).tiny)
    return points


def _merged(
    groups: np.ndarray, operator: Operator, roots: np.ndarray, n_clusters: int
) -> tuple[np.ndarray, float]:
    """Merge groups greedily to raise the sum of the shares of their weight that stays inside."""
    count = groups.max() + 1
    members = empty_block(len(groups), count)
    members[:] = 0
    members[np.arange(len(groups)), groups] = roots
    links = inner_products(members, operator(members))[:count, :count]
    volumes = np.bincount(groups, np.square(roots))
    padding = _PADDING * volumes.sum() / n_clusters
    owners = np.arange(count)
    while len(volumes) > n_clusters:
        inner = links.diagonal()
        kept = inner / (volumes + padding)
        joined = (inner[:, None] + inner + 2 * links) / (volumes[:, None] + volumes + padding)
        first, second = np.triu_indices(len(volumes), 1)
        best = (joined - kept[:, None] - kept)[first, second].argmax()
        places = np.arange(len(volumes))
        places = np.where(places == second[best], first[best], places - (places > second[best]))
        merging = np.eye(len(volumes) - 1)[places]
        owners, volumes, links = places[owners], volumes @ merging, merging.T @ links @ merging
    return owners[groups], float((links.diagonal() / (volumes + padding)).sum())


def by_size(groups: np.ndarray) -> np.ndarray:
    """The groups renumbered from 0, the largest first."""
    _, first, numbers, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort((first, -sizes)))[numbers]
