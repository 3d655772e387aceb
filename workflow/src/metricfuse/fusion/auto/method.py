"""The method `auto`, from views to fused similarities. docs/methods/auto.md explains each step."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from metricfuse._core.parallel import thread_map
from metricfuse.data.lists import LIST_LENGTH, as_sparse, compacted, renumbered
from metricfuse.data.view import ViewSet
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

    ranked, sizes = [], []
    for view in views:
        own_order = np.argsort(places[view.rows])
        rows = places[view.rows[own_order]]
        lists = renumbered(search(view).positions[own_order, :LIST_LENGTH], np.argsort(own_order))
        sizes.append(n_neighbors or neighborhood_size(lists))
        ranked.append(
            Rankings([lists, _denoised(lists, sizes[-1])] if denoise else [lists], rows, rows)
        )
    del lists

    found, agreement = judge_views(ranked, n, seed)
    shares = found if weights is None else np.array(weights)
    size = int(np.quantile(sizes, 0.5, weights=shares, method="inverted_cdf"))
    evidence = summed_evidence(ranked, shares, size, (n, n))
    del ranked
    steps = walks.transitions(evidence, size, mutual=True)
    overlaps = walks.long_overlaps if engine == "exact" else _sparse_affinity
    graph = walks.WalkGraph(evidence, size, order)
    return Fusion(overlaps(steps, order), None, (), size, shares, agreement, graph)


def _first_neighbors(views: ViewSet, order: np.ndarray) -> np.ndarray:
    """Each view's nearest, then each view's second, and so on, with the samples in `order`."""
    lists = np.stack([views.lists(view, _ORDERING_RANKS)[order] for view in views], axis=2)
    in_turn = renumbered(lists.reshape(len(order), -1), np.argsort(order))
    return compacted(in_turn, in_turn >= 0)


def _denoised(lists: np.ndarray, size: int) -> np.ndarray:
    steps = walks.transitions(evidence_matrix(lists, size), size, mutual=True)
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
