"""The method `auto`, from views to fused similarities. docs/auto.md explains each step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix
from metricfuse._core.errors import InputError
from metricfuse._core.parallel import thread_map
from metricfuse._core.parameters import require_integer
from metricfuse.data.lists import LIST_LENGTH, compacted, renumbered
from metricfuse.fusion.auto.evidence import (
    RankedView,
    evidence_matrix,
    neighborhood_size,
    summed_evidence,
)
from metricfuse.fusion.auto.weights import Verdict, judge_views
from metricfuse.fusion.engines import MOST_EXACT_AUTO, choose_engine
from metricfuse.fusion.partial import PartialView
from metricfuse.graph.views import View
from metricfuse.neighbors import walks
from metricfuse.neighbors.exact import nearest_lists
from metricfuse.neighbors.kernels import scrambled
from metricfuse.neighbors.locality import local_order
from metricfuse.neighbors.order import content_order, sample_hashes
from metricfuse.neighbors.search import MOST_SEARCHED_EXACTLY, ListedView, searched
from metricfuse.neighbors.sparse_rows import as_sparse, row_blocks

_ORDERING_RANKS = 8


@dataclass(frozen=True)
class Fusion:
    affinity: Matrix  # symmetric, from 0 to 1: dense from the exact engine, CSR from the sparse one
    verdict: Verdict
    n_neighbors: int  # K
    # Clustering goes on from the summed evidence, whose row i is the sample at order[i].
    evidence: sparse.csr_array
    order: np.ndarray
    engine: str = "exact"


def fuse_views(
    views: Sequence[PartialView],
    n_samples: int,
    *,
    n_neighbors: int | None = None,
    weights: Sequence[float] | None = None,
    denoise: bool = True,
    engine: str = "auto",
    seed: int = 0,
) -> Fusion:
    """Fuse checked views, each with the positions of its rows among all samples, in any order.

    `MetricFusion` describes the settings.
    """
    _check_rows(views, n_samples)
    require_integer("seed", seed, 0)
    if n_neighbors is not None:
        require_integer("n_neighbors", n_neighbors, 1)
    given_weights = None if weights is None else _checked_weights(weights, len(views))
    needed = sparse_bytes(n_samples, len(views))
    exact_bytes = needed + 8 * n_samples**2
    engine = choose_engine(
        engine, n_samples, exact_bytes=exact_bytes, sparse_bytes=needed, most_exact=MOST_EXACT_AUTO
    )
    is_exact = engine == "exact"

    is_large = n_samples > MOST_SEARCHED_EXACTLY
    if is_large:
        views = [replace(p, view=searched(p.view, seed=seed, exact=is_exact)) for p in views]
    hashes = [sample_hashes(_telling(partial.view)) for partial in views]
    order = content_order([partial.rows for partial in views], hashes, n_samples, seed)
    if is_large:
        order = order[local_order(_first_neighbors(views, order))]
    places = np.argsort(order)
    ranked, sizes = [], []
    for partial, for_view in zip(views, hashes, strict=True):
        rows = places[partial.rows]
        # Copies of a view break their ties alike, and unrelated views do not.
        salt = scrambled(for_view + rows.astype(np.uint64)).sum()
        lists = nearest_lists(partial.view, np.argsort(rows), salt)
        sizes.append(n_neighbors or neighborhood_size(lists))
        rankings = [lists, _denoised(lists, sizes[-1])] if denoise else [lists]
        ranked.append(RankedView(rankings, np.sort(rows), np.sort(rows)))
    del views, partial, lists, rankings

    verdict = judge_views(ranked, seed)
    if given_weights is not None:
        verdict = replace(verdict, weights=given_weights)
    size = int(np.quantile(sizes, 0.5, weights=verdict.weights, method="inverted_cdf"))
    evidence = summed_evidence(ranked, verdict.weights, size, (n_samples, n_samples))
    del ranked
    steps = walks.transitions(evidence, size, mutual=True)
    affinity = walks.long_overlaps(steps, order) if is_exact else _sparse_affinity(steps, order)
    return Fusion(affinity, verdict, size, evidence, order, engine)


def _telling(view: View) -> View:
    """Where lists kept their distances, those tell samples apart faster than the graph does."""
    if isinstance(view, ListedView) and view.recall is not None:
        return View(view.values, "euclidean")
    return view


def _first_neighbors(views: Sequence[PartialView], order: np.ndarray) -> np.ndarray:
    """Each view's nearest, then each view's second, and so on, with the samples in `order`."""
    places = np.argsort(order)
    lists = np.full((len(order), _ORDERING_RANKS, len(views)), -1, np.int32)
    for number, partial in enumerate(views):
        rows, first = places[partial.rows], partial.view.matrix[:, :_ORDERING_RANKS]
        lists[rows, : first.shape[1], number] = renumbered(first, rows)
    in_turn = lists.reshape(len(order), -1)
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


def sparse_bytes(n_samples: int, n_views: int) -> float:
    return n_samples * LIST_LENGTH * (16 * n_views + 64)


def _checked_weights(weights: Any, n_views: int) -> np.ndarray:
    try:
        values = np.array(weights, dtype=float)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.shape != (n_views,) or not (0 <= values.min() <= values.max() < np.inf):
        raise InputError(
            f"weights must be {n_views} finite numbers of zero or more, one for each view, "
            f"got {weights!r}"
        )
    if not values.any():
        raise InputError("weights must not all be zero")
    return values / values.sum()


def _check_rows(views: Sequence[PartialView], n_samples: int) -> None:
    if n_samples < 2:
        raise InputError(f"fusion needs at least 2 samples, got {n_samples}")
    is_held = np.zeros(n_samples, bool)
    for number, partial in enumerate(views):
        rows = np.asarray(partial.rows)
        is_valid = rows.dtype.kind in "iu" and rows.shape == (partial.view.n_samples,)
        if not is_valid or len(np.unique(rows[(rows >= 0) & (rows < n_samples)])) < len(rows):
            raise InputError(
                f"views[{number}] needs a different position from 0 to {n_samples - 1} "
                f"for each of its {partial.view.n_samples} rows"
            )
        is_held[rows] = True
    if not is_held.all():
        raise InputError(f"sample {is_held.argmin()} is in no view")
