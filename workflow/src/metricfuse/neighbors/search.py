"""Reduce a view to the lists of its samples' nearest, whole or in parts for separate jobs."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from metricfuse.data.lists import LIST_LENGTH
from metricfuse.graph.views import View
from metricfuse.neighbors import approximate
from metricfuse.neighbors.exact import Found, nearest_in_blocks, search_blocks
from metricfuse.neighbors.kernels import scrambled
from metricfuse.neighbors.order import content_order, sample_hashes

MOST_SEARCHED_EXACTLY = 12_000
_LOW_RECALL = 0.8
# Values are stored as float32, so those of a view far outside this range are rescaled.
_ORDINARY = (1e-15, 1e15)
# Rough rates of one core, for planning jobs: multiply-adds a second.
_INDEX_RATE = 3e9
_EXACT_RATE = 1.5e9
# Handling a pair of samples costs as much as this many more features.
_OVERHEAD = 30


@dataclass(frozen=True)
class ListedView(View):
    """Lists that keep what was measured. A tie for worst is unlisted, but keeps its value."""

    values: np.ndarray  # float32, in multiples of `unit`
    is_distance: bool
    recall: float | None = None  # the estimated share of the true nearest; None if exact
    unit: float = 1.0


def searched(
    view: View, count: int = LIST_LENGTH, *, seed: int = 0, exact: bool = False, warn: bool = True
) -> View:
    """The view as lists. They do not depend on the order of samples that differ."""
    if view.metric == "neighbors":
        return view
    listed = merged_parts([search_part(view, 0, 1, count=count, seed=seed, exact=exact)])
    if warn:
        warn_of_recall(listed, f"a view of {view.matrix.shape[1]:,} features")
    return listed


def warn_of_recall(view: View, name: str) -> None:
    if isinstance(view, ListedView) and view.recall is not None and view.recall < _LOW_RECALL:
        warnings.warn(
            f"in {name}, the search found only about {view.recall:.0%} of the true nearest, and "
            "took others nearly as close. That is usual for noisy features; fewer, such as "
            "principal components, would help",
            stacklevel=3,
        )


def is_approximated(view: View) -> bool:
    return view.n_samples > MOST_SEARCHED_EXACTLY and approximate.can_index(view)


def search_cost(view: View, count: int = LIST_LENGTH) -> tuple[float, float]:
    """Roughly, the bytes beside the view itself and the core-seconds that a whole search takes."""
    n, matrix = view.n_samples, view.matrix
    if view.metric == "neighbors":
        return 0, 0
    width = matrix.shape[1] * view.holds_features
    lists = 8 * n * count
    if is_approximated(view):
        pairs = n * min(n, approximate.MOST_CANDIDATES)
        return lists + 10 * n * width, pairs * (width + _OVERHEAD) / _INDEX_RATE
    width = matrix.nnz / n if sparse.issparse(matrix) else width
    block = 24 * n * search_blocks(n, n)[0].stop
    return lists + 32 * n * width + block, n**2 * (width + _OVERHEAD) / _EXACT_RATE


def search_part(
    view: View,
    part: int,
    n_parts: int,
    *,
    count: int = LIST_LENGTH,
    seed: int = 0,
    exact: bool = False,
) -> dict[str, Any]:
    """The lists of one share of the samples, as plain arrays for `merged_parts`."""
    n = view.n_samples
    count = min(count, n - 1)
    hashes = sample_hashes(view)
    order = content_order([np.arange(n)], [hashes], n, seed)
    index = None
    if is_approximated(view) and not exact:
        index = approximate.CellIndex(view, order, count)
    all_blocks: list[Any] = index.blocks if index else search_blocks(n, n)
    wanted = all_blocks[part * len(all_blocks) // n_parts : (part + 1) * len(all_blocks) // n_parts]
    rows = np.sort(np.concatenate([order[:0], *(order[block] for block in wanted)]))
    places = np.empty(n, np.intp)
    places[rows] = np.arange(len(rows))
    positions = np.empty((len(rows), count), np.int32)
    values = np.empty(positions.shape, np.float32)
    unit, renumbering = _unit(view), np.append(order, -1)

    def keep(block: Any, found: Found) -> None:
        targets = places[order[block]]
        positions[targets], values[targets] = renumbering[found[0]], found[1] / unit

    if index:
        index.search(wanted, keep)
    else:
        salt = scrambled(hashes).sum()
        found = nearest_in_blocks(view, order, salt, count, wanted)
        for block in wanted:
            keep(block, next(found))
    return {
        "rows": rows,
        "positions": positions,
        "values": values,
        "is_distance": np.array(view.metric != "similarity"),
        "recall": np.array(index.recall if index else np.nan),
        "unit": np.array(unit),
    }


def merged_parts(parts: Sequence[Mapping[str, Any]]) -> ListedView:
    first = parts[0]
    positions, values = first["positions"], first["values"]
    if len(parts) > 1:
        shape = (sum(len(part["rows"]) for part in parts), positions.shape[1])
        positions, values = np.empty(shape, np.int32), np.empty(shape, np.float32)
        for part in parts:
            positions[part["rows"]], values[part["rows"]] = part["positions"], part["values"]
    recall = None if np.isnan(first["recall"]) else float(first["recall"])
    is_distance, unit = bool(first["is_distance"]), float(first["unit"])
    return ListedView(positions, "neighbors", values, is_distance, recall, unit)


def _unit(view: View) -> float:
    if view.metric == "cosine":
        return 1.0
    largest = float(max(view.matrix.max(), -view.matrix.min()))
    return largest if largest and not _ORDINARY[0] < largest < _ORDINARY[1] else 1.0
