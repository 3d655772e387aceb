"""The graph of CAN and PCAN (Nie, Wang and Huang, 2014), whose components are the clusters."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components, laplacian
from scipy.sparse.linalg import LinearOperator

from metricfuse.graph.eigensolver import lanczos
from metricfuse.projection.heat_kernel import directed_graph, nearest_neighbors
from metricfuse.projection.lpp import lpp_directions
from metricfuse.projection.scatter import DEFAULT_RIDGE, Scatter

_MAX_ROUNDS = 60
_DIRECT_LIMIT = 300
# On points of unit size, a smaller penalty means that all candidates tie.
_SMALLEST_PENALTY = 1e-12


def adaptive_graph(
    points: np.ndarray, n_clusters: int, n_neighbors: int, *, project: bool
) -> sparse.csr_array:
    """A graph whose rows sum to 1, with `n_clusters` components if that can be reached.

    A row weighs its nearest points only. With `project`, their distances are measured in the
    projection that suits the previous graph.
    """
    neighbors = nearest_neighbors(points, min(n_neighbors + 1, len(points) - 1))
    candidates = neighbors.indices[:, :n_neighbors]
    distances = neighbors.squared_distances[:, :n_neighbors]
    # The mean of the penalties at which each row would just keep `n_neighbors` entries.
    gaps = neighbors.squared_distances[:, -1:] - distances
    penalty = max(gaps.sum(axis=1).mean() / 2, _SMALLEST_PENALTY)

    def best_graph(costs: np.ndarray) -> sparse.csr_array:
        return directed_graph(candidates, nearest_on_simplex(-costs / (2 * penalty)))

    graph, pull = best_graph(distances), penalty
    is_overcut, total = False, points.T @ points if project else None
    for _ in range(_MAX_ROUNDS):
        # With too many components the embedding is ambiguous, so the last one stays.
        if not is_overcut:
            apart = _squared_distances(smoothest_vectors(graph, n_clusters), candidates)
            if project:
                projected = points @ projection_directions(points, graph, n_clusters, total)
                distances = _squared_distances(projected, candidates)
        graph = best_graph(distances + pull * apart)
        count = connected_components(graph, directed=False, return_labels=False)
        if count == n_clusters:
            break
        is_overcut = count > n_clusters
        pull *= 0.5 if is_overcut else 2
    return graph


def nearest_on_simplex(rows: np.ndarray) -> np.ndarray:
    """The probability vector nearest to each row."""
    rows = rows - rows.max(axis=1, keepdims=True)
    excess = np.sort(rows, axis=1)[:, ::-1].cumsum(axis=1) - 1
    level = (excess / np.arange(1, rows.shape[1] + 1)).max(axis=1, keepdims=True)
    return np.maximum(rows - level, 0)


def projection_directions(
    points: np.ndarray, graph: sparse.csr_array, count: int, total: np.ndarray | None = None
) -> np.ndarray:
    """The unit directions in which the graph is smoothest, relative to the `total` scatter."""
    total = points.T @ points if total is None else total
    roughness = points.T @ (laplacian(graph + graph.T) @ points) / 2
    return lpp_directions(Scatter(total - roughness, total, len(points)), count, DEFAULT_RIDGE)


def smoothest_vectors(graph: sparse.csr_array, count: int) -> np.ndarray:
    """Orthonormal eigenvectors of the Laplacian, for its `count` smallest eigenvalues."""
    n = graph.shape[0]
    matrix = sparse.csr_array(laplacian(graph + graph.T))
    found, labels = connected_components(graph, directed=False)
    sizes = np.bincount(labels)
    largest = np.argsort(-sizes, kind="stable")[:count]
    constant = (labels[:, None] == largest) / np.sqrt(sizes[largest])
    if found >= count:
        return constant
    if n <= max(_DIRECT_LIMIT, 4 * count):
        return linalg.eigh(matrix.toarray())[1][:, :count]
    # Lanczos misses repeats of the eigenvalue 0, so its known vectors are moved out of the way.
    top = 2 * matrix.diagonal().max()

    def flipped(vector: np.ndarray) -> np.ndarray:
        return top * (vector - (np.bincount(labels, vector) / sizes)[labels]) - matrix @ vector

    operator = LinearOperator((n, n), flipped, dtype=np.float64)
    _, vectors = lanczos(operator, count - found, which="LA", ncv=2 * count + 30, tol=1e-8)
    return np.hstack([constant, vectors])


def _squared_distances(points: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    return np.column_stack([np.square(points - points[rank]).sum(axis=1) for rank in candidates.T])
