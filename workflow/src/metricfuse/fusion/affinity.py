"""A view as a weighted graph: the matrix W, and the largest entries of each row."""

from dataclasses import dataclass

import numpy as np

from metricfuse._core.parallel import blocks, thread_map
from metricfuse.data.lists import spread_lists
from metricfuse.data.view import View
from metricfuse.distances.pairwise import DistanceRows
from metricfuse.fusion import affinity_kernels as kernels
from metricfuse.neighbors.top_k import top_k

_ENTRIES_PER_BLOCK = 2**18
_MIN_ROWS_PER_BLOCK = 32


@dataclass(frozen=True)
class Graph:
    weights: np.ndarray  # W: n x n, float32, at most 1
    degrees: np.ndarray  # its row sums, all positive
    neighbors: np.ndarray  # n x K: the sample itself, then the largest other entries of its row

    def transitions(self) -> np.ndarray:
        """The weights of `neighbors`, with rows that sum to 1: the kernel matrix S."""
        kept = np.take_along_axis(self.weights, self.neighbors, axis=1).astype(np.float64)
        return kept / kept.sum(axis=1, keepdims=True)


def view_graph(view: View, n_neighbors: int, mu: float, out: np.ndarray | None = None) -> Graph:
    if view.kind == "similarity":
        return similarity_graph(view.matrix, n_neighbors, out)
    if view.kind == "neighbors":
        return rank_graph(view.matrix, n_neighbors, out)
    distances = DistanceRows(view.matrix, str(view.metric)) if view.holds_features else view.matrix
    return heat_kernel_graph(distances, n_neighbors, mu, out)


def local_scales(distances: np.ndarray | DistanceRows, n_neighbors: int) -> np.ndarray:
    """The mean distance from each sample to its nearest others."""
    scales = np.empty(len(distances))
    thread_map(
        lambda rows: kernels.local_scales(distances[rows], rows.start, n_neighbors, scales),
        row_blocks(len(distances)),
    )
    return scales


def row_blocks(n: int) -> list[slice]:
    """Blocks of rows of an n x n matrix: enough work for a thread, and few enough for its cache."""
    return blocks(n, max(min(_ENTRIES_PER_BLOCK // n, n // 16), _MIN_ROWS_PER_BLOCK))


def heat_kernel_graph(
    distances: np.ndarray | DistanceRows, n_neighbors: int, mu: float, out: np.ndarray | None = None
) -> Graph:
    """W_ij = exp(-d_ij^2 / (mu s_ij^2)), with s_ij the mean of the two samples' local scales."""
    graph = _empty_graph(len(distances), n_neighbors, out)
    scales = local_scales(distances, n_neighbors)

    def fill(rows: slice) -> None:
        kernels.heat_exponents(
            distances[rows], rows.start, scales, float(mu), graph.weights, graph.neighbors
        )
        block = graph.weights[rows]
        graph.degrees[rows] = np.exp(block, out=block).sum(axis=1)

    thread_map(fill, row_blocks(len(distances)))
    return graph


def similarity_graph(
    similarities: np.ndarray, n_neighbors: int, out: np.ndarray | None = None
) -> Graph:
    """W is the given matrix, divided by its largest entry."""
    graph = _empty_graph(len(similarities), n_neighbors, out)
    largest = similarities.max()

    def fill(rows: slice) -> None:
        graph.neighbors[rows] = _most_similar(similarities, rows, n_neighbors)
        graph.weights[rows] = np.maximum(similarities[rows], 0) / largest
        # A sample with nothing to diffuse to stays where it is.
        kept = np.take_along_axis(graph.weights[rows], graph.neighbors[rows], axis=1)
        alone = rows.start + np.flatnonzero(kept.sum(axis=1) < np.finfo(np.float32).tiny)
        graph.weights[alone, alone] = 1
        graph.degrees[rows] = graph.weights[rows].sum(axis=1)

    thread_map(fill, row_blocks(len(similarities)))
    return graph


def rank_graph(lists: np.ndarray, n_neighbors: int, out: np.ndarray | None = None) -> Graph:
    """W = exp(-r / K) at rank r, with the sample itself at rank 0 and zero beyond its list."""
    graph = _empty_graph(len(lists), n_neighbors, out)
    by_rank = np.exp(-np.arange(lists.shape[1] + 1) / n_neighbors)
    spread_lists(lists, by_rank, graph.weights)

    def fill(rows: slice) -> None:
        graph.neighbors[rows] = _most_similar(graph.weights, rows, n_neighbors)
        graph.degrees[rows] = graph.weights[rows].sum(axis=1)

    thread_map(fill, row_blocks(len(lists)))
    return graph


def _most_similar(matrix: np.ndarray, rows: slice, count: int) -> np.ndarray:
    others = top_k(matrix[rows], count - 1, largest=True, first_row=rows.start)
    return np.column_stack([np.arange(rows.start, rows.stop), others])


def _empty_graph(n: int, n_neighbors: int, out: np.ndarray | None) -> Graph:
    weights = np.empty((n, n), np.float32) if out is None else out
    return Graph(weights, np.empty(n), np.empty((n, n_neighbors), np.int32))
