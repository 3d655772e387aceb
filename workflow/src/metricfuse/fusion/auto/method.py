"""The method `auto`, from views to fused similarities. docs/methods/auto.md explains each step."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from metricfuse._core.parallel import thread_map
from metricfuse._core.spill import release, spilled
from metricfuse.data.graph import NeighborGraph
from metricfuse.data.lists import LIST_LENGTH, compacted, reordered
from metricfuse.data.view import ViewSet
from metricfuse.fusion.auto.sample_weights import MAX_BOOST, closedness, coherences, view_closures
from metricfuse.fusion.auto.size import neighborhood_size
from metricfuse.fusion.auto.weights import judge_views
from metricfuse.fusion.planning import MIN_LISTED
from metricfuse.fusion.result import MethodResult
from metricfuse.graph import walks
from metricfuse.graph.evidence import Rankings, evidence_matrix, summed_evidence, summed_lists
from metricfuse.graph.locality import MIN_REORDERED, local_order
from metricfuse.neighbors.order import content_order, sample_hashes
from metricfuse.neighbors.search import search
from metricfuse.preparation.view import preparation_of

_ORDERING_RANKS = 8
# A small view has too few blocks to keep the threads busy.
_MAX_SIDE_BY_SIDE = 2000


def auto(
    views: ViewSet,
    *,
    n_neighbors: int | None = None,
    weights: Sequence[float] | None = None,
    denoise: bool = False,
    per_sample: bool = True,
    engine: str = "exact",
    seed: int = 0,
    top: int = 0,
    all_pairs: bool = True,
) -> MethodResult:
    """`MetricFusion` describes the settings. Without `all_pairs`, only `top` neighbours count."""
    n = views.n_samples
    hashes = [sample_hashes(view) for view in views]
    order = content_order([view.rows for view in views], hashes, n, seed)
    if n > MIN_REORDERED:
        order = order[local_order(_first_neighbors(views, order))]
    places = np.argsort(order)
    length = walks.n_fused(n)

    closures = np.full((n, len(views)), -1, np.float32)
    is_weighed = weights is None and len(views) > 1

    def examined(number: int) -> Rankings:
        view = views[number]
        own_order = np.argsort(places[view.rows])
        rows = places[view.rows[own_order]]
        lists = reordered(search(view).positions[:, :length], own_order)
        closures[rows, number] = view_closures(view, lists, own_order, seed) if is_weighed else 0
        return Rankings([lists, _denoised(lists, n_neighbors)] if denoise else [lists], rows)

    each: Any = thread_map if n <= _MAX_SIDE_BY_SIDE else map
    ranked = list(each(examined, range(len(views))))
    release()

    is_held = closures >= 0
    closed = closedness(closures).sum(axis=0, dtype=float) / is_held.sum(axis=0)
    reliabilities = np.array(
        [own.reliability if own else np.nan for own in map(preparation_of, views)]
    )
    found, agreement = judge_views(ranked, reliabilities, closed, n, seed)
    is_closed = closedness(closures, views_agree=agreement.has_any())
    local = (1 + (MAX_BOOST - 1) * is_closed) * is_held
    shares = np.array(weights) if weights is not None else found * local.sum(0) / is_held.sum(0)
    shares = shares / shares.sum()
    own = _like_shares(local * found, shares, is_held) if is_weighed and per_sample else shares
    k = n_neighbors or _fused_size(ranked, own, length)
    if is_weighed and per_sample:
        own = _like_shares(own * coherences(ranked, own, k, seed), shares, is_held)
    wide = spilled(
        summed_evidence(_direct(ranked, walks.n_remembered(n)), own, walks.WIDE_K, length)
    )
    evidence = summed_evidence(ranked, own, k, length)
    del ranked
    graph = walks.WalkGraph.of(evidence, wide, k, order)
    del evidence
    by_sample = own[places] if is_weighed and per_sample else None
    affinity, neighbors = None, None
    if engine == "exact":
        affinity = walks.long_overlaps(graph.steps(), order)
    else:
        count = max(top, MIN_LISTED)
        best = _nearest(graph, max(count, LIST_LENGTH * all_pairs))
        affinity = _symmetric(best) if all_pairs else None
        lists, scores = (np.ascontiguousarray(x[:, :count]) for x in (best.positions, best.values))
        neighbors = NeighborGraph(spilled(lists), spilled(scores))
    return MethodResult(affinity, None, (), k, shares, agreement, graph, neighbors, by_sample)


def _direct(views: Sequence[Rankings], length: int) -> list[Rankings]:
    """With only so many of the views' own nearest, which are not denoised."""
    return [view._replace(lists=[view.lists[0][:, :length]]) for view in views]


def _fused_size(views: Sequence[Rankings], weights: np.ndarray, length: int) -> int:
    """K, from a first fusion. Classes that overlap in each view may stand apart in that."""
    return neighborhood_size(summed_lists(_direct(views, length), weights, walks.WIDE_K, length)[0])


def _like_shares(weights: np.ndarray, shares: np.ndarray, is_held: np.ndarray) -> np.ndarray:
    """Each row scaled to sum to the shares of the views that hold its sample."""
    weights = np.where(is_held, np.maximum(weights, 1e-12), 0)
    wanted = np.maximum(is_held @ shares, 1e-6)
    return (weights * (wanted / weights.sum(axis=1))[:, None]).astype(np.float32)


def _first_neighbors(views: ViewSet, order: np.ndarray) -> np.ndarray:
    """Each view's nearest, then each view's second, and so on, with the samples in `order`."""
    lists = np.stack([views.lists(view, _ORDERING_RANKS) for view in views], axis=2)
    in_turn = reordered(lists.reshape(len(order), -1), order)
    return compacted(in_turn, in_turn >= 0) if in_turn.min() < 0 else in_turn


def _denoised(lists: np.ndarray, n_neighbors: int | None) -> np.ndarray:
    k = n_neighbors or neighborhood_size(lists)
    visits = walks.short_walks(walks.transitions(evidence_matrix(lists, k), k))
    return walks.largest_overlaps(visits)[0]


def _nearest(graph: walks.WalkGraph, count: int) -> NeighborGraph:
    """By the overlap of short walks, with the samples in the order of the views."""
    visits = walks.short_walks(graph.steps())
    lists, overlaps = walks.largest_overlaps(visits, min(count, len(graph.order) - 1))
    del visits
    places = np.argsort(graph.order)
    lists = reordered(lists, places)
    return NeighborGraph(lists, np.minimum(overlaps, 1, out=overlaps)[places])


def _symmetric(best: NeighborGraph) -> sparse.csr_array:
    forth, n = best.as_matrix(), len(best.positions)
    forth.sort_indices()
    return forth.maximum(forth.T.tocsr()) + sparse.eye_array(n, dtype=np.float32, format="csr")


def sparse_bytes(views: ViewSet, all_pairs: bool = True) -> float:
    n = views.n_samples
    lists = walks.n_fused(n) * (4 * len(views) + 14) + 40 * LIST_LENGTH * all_pairs
    return n * (lists + 30 * walks.n_remembered(n))
