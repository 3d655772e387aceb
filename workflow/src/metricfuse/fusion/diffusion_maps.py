"""Diffusion maps (Coifman and Lafon, 2006) on the sum of the views' neighbour graphs."""

from collections.abc import Sequence

import numpy as np

from metricfuse._core.parallel import blocks, one_blas_thread, thread_map
from metricfuse._core.parameters import require_integer
from metricfuse.data.view import ViewSet
from metricfuse.fusion.affinity import Graph
from metricfuse.fusion.partial import view_graphs

_ROWS_PER_BLOCK = 256
# Relative to a matrix's largest entry. Products of smaller entries could be slow denormals.
_NEGLIGIBLE = 1e-100


def diffusion_maps(
    views: ViewSet, *, n_neighbors: int = 20, mu: float = 0.36, n_iter: int = 10
) -> np.ndarray:
    """Similarities that fall with the diffusion distance after `n_iter` steps.

    The result is s / (s + distance), in float32, where s is a typical distance between nearest
    neighbours. The cost grows with the logarithm of `n_iter`.
    """
    require_integer("n_iter", n_iter, 1)
    graphs = view_graphs(views, n_neighbors, mu)

    walk, root_degrees = _centred_walk(graphs)
    with one_blas_thread():
        products = _scaled_power(walk, 2 * int(n_iter))
    del walk
    # Now they are inner products of rows of P^t, with each term divided by its column's degree.
    products /= root_degrees
    products /= root_degrees[:, None]
    return _similarities(_distances_in_place(products))


def _centred_walk(graphs: Sequence[Graph]) -> tuple[np.ndarray, np.ndarray]:
    """D^-1/2 W D^-1/2 less its stationary part, and the diagonal of D^1/2.

    All rows of P^t share that part, and after a few steps it would swamp their differences.
    """
    walk = np.zeros(graphs[0].weights.shape)
    samples = np.arange(len(walk))[:, None]
    # On the whole of W, the many weak edges carry a walk out of its cluster within a few steps.
    for graph in graphs:
        walk[samples, graph.neighbors] += graph.weights[samples, graph.neighbors]
    walk = walk + walk.T
    roots = np.sqrt(walk.sum(axis=1))
    stationary = roots / np.linalg.norm(roots)
    for rows in blocks(len(walk), _ROWS_PER_BLOCK):
        walk[rows] /= np.outer(roots[rows], roots)
        walk[rows] -= np.outer(stationary[rows], stationary)
    return walk, roots


def _scaled_power(matrix: np.ndarray, exponent: int) -> np.ndarray:
    """A positive multiple of a symmetric matrix's power, by repeated squaring."""
    power = matrix
    for bit in f"{exponent:b}"[1:]:
        power = _scaled_product(power, power)
        if bit == "1":
            power = _scaled_product(power, matrix)
    return power


def _scaled_product(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Powers of one symmetric matrix have a symmetric product, so half of it is computed."""
    product = np.empty_like(first)
    row_blocks = blocks(len(first), _ROWS_PER_BLOCK)

    def multiply(rows: slice) -> float:
        block = first[rows] @ second[rows.start :].T
        product[rows.start :, rows] = block.T
        product[rows, rows.start :] = block
        return np.abs(block).max()

    largest = max(thread_map(multiply, row_blocks)) or 1

    def rescale(rows: slice) -> None:
        block = product[rows]
        block /= largest
        block[np.abs(block) < _NEGLIGIBLE] = 0

    thread_map(rescale, row_blocks)
    return product


def _distances_in_place(products: np.ndarray) -> np.ndarray:
    squares = products.diagonal().copy()
    for rows in blocks(len(products), _ROWS_PER_BLOCK):
        products[rows] = np.sqrt(np.maximum(squares[rows, None] + squares - 2 * products[rows], 0))
    return products


def _similarities(distances: np.ndarray) -> np.ndarray:
    """Unlike an exponential, this keeps both near and far distances apart in float32."""
    nearest = np.array([row.min(where=row > 0, initial=np.inf) for row in distances])
    nearest = nearest[np.isfinite(nearest)]
    scale = np.median(nearest) if len(nearest) else 1.0
    distances += scale
    return np.divide(scale, distances, out=distances).astype(np.float32)
