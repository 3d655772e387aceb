"""A view as a weighted graph: the matrix W, and the largest entries of each row."""

from dataclasses import dataclass

import numpy as np

from metricfuse.graph import kernels
from metricfuse.graph.lists import spread_lists
from metricfuse.parallel import blocks, thread_map

_ROWS_PER_BLOCK = 32


@dataclass(frozen=True)
class Graph:
    weights: np.ndarray  # W: n x n, float32, at most 1
    degrees: np.ndarray  # its row sums, all positive
    neighbors: np.ndarray  # n x K: the sample itself, then the largest other entries of its row

    def transitions(self) -> np.ndarray:
        """The weights of `neighbors`, with rows that sum to 1: the kernel matrix S."""
        kept = np.take_along_axis(self.weights, self.neighbors, axis=1).astype(np.float64)
        return kept / kept.sum(axis=1, keepdims=True)


def heat_kernel_graph(
    distances: np.ndarray, n_neighbors: int, mu: float, out: np.ndarray | None = None
) -> Graph:
    """W_ij = exp(-d_ij^2 / (mu s_ij^2)), with s_ij the mean of the two samples' local scales."""
    n = len(distances)
    graph = _empty_graph(n, n_neighbors, out)
    scales = np.empty(n)
    row_blocks = blocks(n, _ROWS_PER_BLOCK)
    thread_map(
        lambda rows: kernels.local_scales(distances, rows.start, rows.stop, n_neighbors, scales),
        row_blocks,
    )

    def fill(rows: slice) -> None:
        kernels.heat_exponents(
            distances, rows.start, rows.stop, scales, float(mu), graph.weights, graph.neighbors
        )
        block = graph.weights[rows]
        graph.degrees[rows] = np.exp(block, out=block).sum(axis=1)

    thread_map(fill, row_blocks)
    return graph


def similarity_graph(
    similarities: np.ndarray, n_neighbors: int, out: np.ndarray | None = None
) -> Graph:
    """W is the given matrix, divided by its largest entry."""
    graph = _empty_graph(len(similarities), n_neighbors, out)
    largest = similarities.max()

    def fill(rows: slice) -> None:
        kernels.most_similar(similarities, rows.start, rows.stop, graph.neighbors)
        graph.weights[rows] = np.maximum(similarities[rows], 0) / largest
        # A sample with nothing to diffuse to stays where it is.
        kept = np.take_along_axis(graph.weights[rows], graph.neighbors[rows], axis=1)
        alone = rows.start + np.flatnonzero(kept.sum(axis=1) < np.finfo(np.float32).tiny)
        graph.weights[alone, alone] = 1
        graph.degrees[rows] = graph.weights[rows].sum(axis=1)

    thread_map(fill, blocks(len(similarities), _ROWS_PER_BLOCK))
    return graph


def rank_graph(lists: np.ndarray, n_neighbors: int, out: np.ndarray | None = None) -> Graph:
    """W = exp(-r / K) at rank r, with the sample itself at rank 0 and zero beyond its list."""
    graph = _empty_graph(len(lists), n_neighbors, out)
    by_rank = np.exp(-np.arange(lists.shape[1] + 1) / n_neighbors)
    spread_lists(lists, by_rank, graph.weights)

    def fill(rows: slice) -> None:
        kernels.most_similar(graph.weights, rows.start, rows.stop, graph.neighbors)
        graph.degrees[rows] = graph.weights[rows].sum(axis=1)

    thread_map(fill, blocks(len(lists), _ROWS_PER_BLOCK))
    return graph


def _empty_graph(n: int, n_neighbors: int, out: np.ndarray | None) -> Graph:
    weights = np.empty((n, n), np.float32) if out is None else out
    return Graph(weights, np.empty(n), np.empty((n, n_neighbors), np.int32))
