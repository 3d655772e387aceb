"""Co-transduction (Bai, Wang, Wang, Liu and Tu, ECCV 2010), for two or more views."""

from collections.abc import Sequence

import numpy as np

from metricfuse._core.parallel import blocks, thread_map
from metricfuse._core.parameters import require_integer
from metricfuse.data.view import ViewSet
from metricfuse.fusion import cotransduction_kernels as kernels
from metricfuse.fusion.affinity import Graph
from metricfuse.fusion.partial import view_graphs
from metricfuse.neighbors.top_k import top_k

_QUERIES_PER_BLOCK = 32


def cotransduction(
    views: ViewSet,
    *,
    n_neighbors: int = 20,
    mu: float = 0.36,
    n_exchanged: int = 3,
    n_iter: int = 4,
    n_candidates: int = 300,
) -> np.ndarray:
    """1 / rank, in float32, of each sample as a result for the query of its row.

    In each of `n_iter` rounds, each view propagates labels among the query's `n_candidates`
    nearest samples, and hands its `n_exchanged` best unlabelled ones to the other views. Samples
    that no label reaches follow, ranked by their similarity to those that were reached.
    """
    require_integer("n_exchanged", n_exchanged, 1)
    require_integer("n_iter", n_iter, 1)
    require_integer("n_candidates", n_candidates, 1)
    graphs, n = view_graphs(views, n_neighbors, mu), views.n_samples

    neighbors, transitions = _walks(graphs)
    summed = graphs[0].weights.copy()
    for graph in graphs[1:]:
        summed += graph.weights
    degrees = sum(graph.degrees for graph in graphs)
    similarities = np.empty((n, n), np.float32)

    def fill(queries: slice) -> None:
        for query in range(queries.start, queries.stop):
            candidates = _candidates(summed[query], query, n_candidates)
            scores, resemblance = np.zeros(n), np.zeros(n)
            scores[candidates] = kernels.transduce(
                candidates, neighbors, transitions, int(n_exchanged), int(n_iter)
            )
            kernels.add_rows(summed, candidates, scores[candidates], resemblance)
            scores[query] = np.inf
            similarities[query] = 1 / _ranks(scores, resemblance / degrees)

    thread_map(fill, blocks(n, _QUERIES_PER_BLOCK))
    return similarities


def _walks(graphs: Sequence[Graph]) -> tuple[np.ndarray, np.ndarray]:
    """Each view's neighbours and the chances of stepping to them, as (view, sample, edge).

    Self loops are left out: they would only slow the labels down, most of all at outliers.
    """
    shape = (len(graphs), len(graphs[0].weights), max(g.neighbors.shape[1] for g in graphs) - 1)
    neighbors, weights = np.zeros(shape, np.int32), np.zeros(shape)
    for view, graph in enumerate(graphs):
        others = graph.neighbors[:, 1:]
        neighbors[view, :, : others.shape[1]] = others
        weights[view, :, : others.shape[1]] = np.take_along_axis(graph.weights, others, axis=1)
    totals = weights.sum(axis=2, keepdims=True)
    return neighbors, np.divide(weights, totals, out=weights, where=totals > 0)


def _candidates(similarities: np.ndarray, query: int, count: int) -> np.ndarray:
    """The query, then at most `count` other samples, the most similar first."""
    others = top_k(similarities[None], count, largest=True, first_row=query)[0]
    return np.append(query, others[similarities[others] > 0])


def _ranks(scores: np.ndarray, tie_breaks: np.ndarray) -> np.ndarray:
    """1 for the highest score. Samples that are equal in both arrays share their best rank."""
    order = np.lexsort((-tie_breaks, -scores))
    differs = (np.diff(scores[order]) != 0) | (np.diff(tie_breaks[order]) != 0)
    ranks = np.ones(len(order))
    ranks[order[1:]] = np.maximum.accumulate(np.where(differs, np.arange(2, len(order) + 1), 1))
    return ranks
