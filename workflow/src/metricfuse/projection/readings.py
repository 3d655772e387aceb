"""AdaAM's two rounds of affinity and projection, in each reading of the slides."""

import numpy as np
from scipy import linalg

from metricfuse.projection.low_rank import cosine_affinity, literal_affinity
from metricfuse.projection.scatter import Scatter, blend, smoothest_directions


def cosine_directions(
    points: np.ndarray,
    heat: Scatter,
    n_clusters: int,
    sparsity: float,
    affinity_weight: float,
    ridge: float,
) -> np.ndarray:
    """Solve both rounds as LPP on a blend of Δ and the heat kernel."""
    embedding = points[:, :n_clusters]
    for per_row in _entries_per_row(len(points), n_clusters, sparsity):
        graph = blend(heat, cosine_affinity(points, embedding, per_row), affinity_weight)
        directions = smoothest_directions(graph, n_clusters, ridge)
        embedding = points @ directions
    return directions


def literal_directions(
    points: np.ndarray, heat: Scatter, n_clusters: int, sparsity: float, ridge: float
) -> np.ndarray:
    """Follow the slides' equations, which take the degrees of Δ to be zero."""
    first_per_row, second_per_row = _entries_per_row(len(points), n_clusters, sparsity)
    intermediate = literal_affinity(points, points[:, :n_clusters], first_per_row)
    _, orthonormal = linalg.eigh(heat.degrees - heat.edges - intermediate)
    final = literal_affinity(points, points @ orthonormal[:, :n_clusters], second_per_row)
    graph = Scatter(final + heat.degrees, heat.degrees, heat.mass)
    return smoothest_directions(graph, n_clusters, ridge)


def _entries_per_row(n_samples: int, n_clusters: int, sparsity: float) -> list[int]:
    """The second Δ keeps half as many entries as the first."""
    first = n_samples / (sparsity * n_clusters)
    return [max(1, round(min(count, n_samples - 1))) for count in (first, first / 2)]
