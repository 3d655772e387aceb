"""A graph as the eigenproblems see it: two small matrices in the span of the points."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

DEFAULT_RIDGE = 1e-6
# Enough to outweigh rounding, which can leave the constraint indefinite.
_SMALLEST_RIDGE = 1e-13


@dataclass(frozen=True)
class Scatter:
    """XᵀGX, XᵀDX and the sum of D, for points X and a graph G with degrees D."""

    edges: np.ndarray
    degrees: np.ndarray
    mass: float


def weighted_gram(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (points.T * weights) @ points


def graph_scatter(points: np.ndarray, graph: sparse.csr_array) -> Scatter:
    degrees = graph.sum(axis=1)
    return Scatter(points.T @ (graph @ points), weighted_gram(points, degrees), degrees.sum())


def blend(first: Scatter, second: Scatter, share: float) -> Scatter:
    """The sum of two graphs, scaled so that the second holds `share` of the mass if it has any."""
    if second.mass == 0:
        return first
    first_scale, second_scale = (1 - share) / first.mass, share / second.mass
    return Scatter(
        first_scale * first.edges + second_scale * second.edges,
        first_scale * first.degrees + second_scale * second.degrees,
        mass=1.0,
    )


def smoothest_directions(graph: Scatter, count: int, ridge: float) -> np.ndarray:
    """LPP: the columns a that maximise aᵀXᵀGXa / aᵀ(XᵀDX + ridge · tr(XᵀDX) · I)a, best first.

    Each is scaled so that the denominator equals the graph's mass.
    """
    rank = len(graph.edges)
    penalty = max(ridge, _SMALLEST_RIDGE) * np.trace(graph.degrees)
    # All eigenvectors, because LAPACK's partial solvers can fail on repeated eigenvalues.
    _, vectors = linalg.eigh(graph.edges, graph.degrees + penalty * np.eye(rank))
    return np.sqrt(graph.mass) * vectors[:, ::-1][:, :count]
