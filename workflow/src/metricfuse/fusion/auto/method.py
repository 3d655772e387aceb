"""The method `auto`, from views to fused similarities. docs/methods/auto.md explains each step."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from metricfuse._core.parallel import thread_map
from metricfuse.data.lists import LIST_LENGTH, as_sparse, compacted, renumbered
from metricfuse.data.view import ViewSet
from metricfuse.fusion.auto.sample_weights import MAX_BOOST, closedness, coherences
from metricfuse.fusion.auto.size import neighborhood_size
from metricfuse.fusion.auto.weights import judge_views
from metricfuse.fusion.result import Fusion
from metricfuse.neighbors import walks
from metricfuse.neighbors.evidence import Rankings, evidence_matrix, summed_evidence
from metricfuse.neighbors.locality import MIN_REORDERED, local_order
from metricfuse.neighbors.order import content_order, sample_hashes
from metricfuse.neighbors.search import search
from metricfuse.neighbors.sparse_rows import row_blocks

_ORDERING_RANKS = 8


def auto(
    views: ViewSet,
    *,
    n_neighbors: int | None = None,
    weights: Sequence[float] | None = None,
    denoise: bool = True,
    per_sample: bool = True,
    engine: str = "exact",
    seed: int = 0,
) -> Fusion:
    """`MetricFusion` describes the settings."""
    n = views.n_samples
    hashes = [sample_hashes(view) for view in views]
    order = content_order([view.rows for view in views], hashes, n, seed)
    if n > MIN_REORDERED:
        order = order[local_order(_first_neighbors(views, order))]
    places = np.argsort(order)

    ranked, sizes, local = [], [], np.zeros((n, len(views)), np.float32)
    closed = np.zeros(len(views))
    is_weighed = weights is None and len(views) > 1
    for number, view in enumerate(views):
        own_order = np.argsort(places[view.rows])
        rows = places[view.rows[own_order]]
        lists = renumbered(search(view).positions[own_order, :LIST_LENGTH], np.argsort(own_order))
        sizes.append(n_neighbors or neighborhood_size(lists))
        ranked.append(
            Rankings([lists, _denoised(lists, sizes[-1])] if denoise else [lists], rows, rows)
        )
        is_closed = closedness(view, lists, own_order, seed) if is_weighed else np.zeros(1)
        local[rows, number], closed[number] = 1 + (MAX_BOOST - 1) * is_closed, is_closed.mean()
    del lists

    reliabilities = np.array([getattr(view.preparation, "reliability", np.nan) for view in views])
    found, agreement = judge_views(ranked, reliabilities, closed, n, seed)
    shares = np.array(weights) if weights is not None else found * local.sum(0) / (local > 0).sum(0)
    shares = shares / shares.sum()
    size = int(np.quantile(sizes, 0.5, weights=shares, method="inverted_cdf"))
    own = shares
    if is_weighed:
        own = _like_shares(local * found, shares, local > 0)
        if per_sample:
            own = _like_shares(own * coherences(ranked, own, size, seed), shares, local > 0)
    evidence = summed_evidence(ranked, own if per_sample else shares, size, (n, n))
    del ranked
    steps = walks.transitions(evidence, size)
    overlaps = walks.long_overlaps if engine == "exact" else _sparse_affinity
    graph = walks.WalkGraph(evidence, size, order)
    by_sample = own[places] if is_weighed and per_sample else None
    return Fusion(overlaps(steps, order), None, (), size, shares, agreement, graph, None, by_sample)


def _like_shares(weights: np.ndarray, shares: np.ndarray, is_held: np.ndarray) -> np.ndarray:
    """Each row scaled to sum to the shares of the views that hold its sample."""
    weights = np.where(is_held, np.maximum(weights, 1e-12), 0)
    wanted = np.maximum(is_held @ shares, 1e-6)
    return (weights * (wanted / weights.sum(axis=1))[:, None]).astype(np.float32)


def _first_neighbors(views: ViewSet, order: np.ndarray) -> np.ndarray:
    """Each view's nearest, then each view's second, and so on, with the samples in `order`."""
    lists = np.stack([views.lists(view, _ORDERING_RANKS)[order] for view in views], axis=2)
    in_turn = renumbered(lists.reshape(len(order), -1), np.argsort(order))
    return compacted(in_turn, in_turn >= 0)


def _denoised(lists: np.ndarray, size: int) -> np.ndarray:
    steps = walks.transitions(evidence_matrix(lists, size), size)
    return walks.largest_overlaps(walks.short_walks(steps))[0]


def _sparse_affinity(steps: sparse.csr_array, order: np.ndarray) -> sparse.csr_array:
    lists, overlaps = walks.largest_overlaps(walks.short_walks(steps))
    n, places = len(order), np.argsort(order)

    def rows_of(rows: slice) -> sparse.csr_array:
        block = as_sparse(
            renumbered(lists[places[rows]], order), overlaps[places[rows]].clip(0, 1), n
        )
        return block.sorted_indices()

    # In blocks, and dropping each copy once it has served, because this step sets the peak.
    parts = thread_map(rows_of, row_blocks(n))
    lists = overlaps = np.empty(0)
    back = sparse.vstack(parts, format="csr").T.tocsr()
    for number, rows in enumerate(row_blocks(n)):
        own = sparse.eye_array(rows.stop - rows.start, n, k=rows.start, dtype=np.float32)
        parts[number] = parts[number].maximum(back[rows]) + own
    del back
    return sparse.vstack(parts, format="csr")


def sparse_bytes(views: ViewSet) -> float:
    return views.n_samples * LIST_LENGTH * (8 * len(views) + 64)
