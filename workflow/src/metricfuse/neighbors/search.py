"""Find the nearest of a view's samples, whole or in parts for separate jobs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from metricfuse._core.messages import warn
from metricfuse._core.spill import spilled
from metricfuse.data.graph import NeighborGraph
from metricfuse.data.lists import LIST_LENGTH
from metricfuse.data.view import View
from metricfuse.neighbors.exact import nearest_in_blocks, search_blocks
from metricfuse.neighbors.index import MAX_CANDIDATES, Found, Index, Searcher, can_index
from metricfuse.neighbors.kernels import scrambled
from metricfuse.neighbors.order import content_order, sample_hashes

MAX_SEARCHED_EXACTLY = 12_000
# Fewer samples are compared in float64, which tells ties from near ties.
_MIN_SCANNED = 1000
_INSPECTED = 1000
_SCALE_RANKS = 10
_LOW_RECALL = 0.8
# Values are stored as float32, so those of a view far outside this range are rescaled.
_ORDINARY = (1e-15, 1e15)
# Rough rates of one core, for planning jobs: multiply-adds a second.
_SCAN_RATE = 2e10
_EXACT_RATE = 1.5e9
# Handling a pair of samples costs as much as this many more features.
_OVERHEAD = 30


def search(
    view: View, count: int = LIST_LENGTH, *, seed: int = 0, exact: bool = False
) -> NeighborGraph:
    """The view's nearest, unless it has them. They do not depend on the order of unlike samples.

    A tie for worst is unlisted, but keeps its value.
    """
    if view.graph is not None:
        return view.graph
    if view.kind == "neighbors":
        return NeighborGraph.of_ranks(view.matrix)
    return merged_parts(view, [search_part(view, 0, 1, count=count, seed=seed, exact=exact)])


def shortened(graph: NeighborGraph, count: int | None = None) -> NeighborGraph:
    """A large view's graph with only its first values, which give its scales, and `count` ranks."""
    if not graph.index:
        return graph
    positions, values = graph.positions[:, :count], graph.values[:, :_SCALE_RANKS]
    return replace(graph, positions=spilled(np.ascontiguousarray(positions)), values=values.copy())


def _warn_of_recall(recall: float, name: str) -> None:
    if recall < _LOW_RECALL:
        warn(
            f"in {name}, the search found only about {recall:.0%} of the true nearest, and "
            "took others nearly as close. That is usual for noisy features; fewer, such as "
            "principal components, would help"
        )


def is_approximated(view: View) -> bool:
    return view.n_samples > MAX_SEARCHED_EXACTLY and can_index(view)


def _is_scanned(view: View, order: np.ndarray) -> bool:
    """Rows of mostly zeros tie for worst, which only the search in float64 leaves unlisted."""
    if view.n_samples <= _MIN_SCANNED or not can_index(view):
        return False
    some = view.matrix[order[:_INSPECTED]]
    return is_approximated(view) or 2 * (some != 0).sum() > np.prod(some.shape)


def search_cost(view: View, count: int = LIST_LENGTH) -> tuple[float, float]:
    """Roughly, the bytes beside the view itself and the core-seconds that a whole search takes."""
    n, matrix = view.n_samples, view.matrix
    if view.kind == "neighbors":
        return 0, 0
    width = matrix.shape[1] * view.holds_features
    lists = 8 * n * count
    if is_approximated(view):
        pairs = n * min(n, MAX_CANDIDATES)
        return lists + 10 * n * width, pairs * (width + _OVERHEAD) / _SCAN_RATE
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
    searcher = None
    if _is_scanned(view, order):
        searcher = Searcher(view, order, count, exact=exact or not is_approximated(view))
    all_blocks: list[Any] = searcher.blocks if searcher else search_blocks(n, n)
    wanted = all_blocks[part * len(all_blocks) // n_parts : (part + 1) * len(all_blocks) // n_parts]
    rows = np.sort(np.concatenate([order[:0], *(order[block] for block in wanted)]))
    places = np.empty(n, np.intp)
    places[rows] = np.arange(len(rows))
    positions = np.empty((len(rows), count), np.int32)
    values = np.empty(positions.shape, np.float32)
    unit, renumbering = _unit(view), np.append(order, -1).astype(np.int32)

    def keep(block: Any, found: Found) -> None:
        targets = places[order[block]]
        positions[targets], values[targets] = renumbering[found[0]], found[1] / unit

    if searcher:
        searcher.search(wanted, keep)
    else:
        salt = scrambled(hashes).sum()
        found = nearest_in_blocks(view, order, salt, count, wanted)
        for block in wanted:
            keep(block, next(found))
    index = searcher.index.arrays() if searcher and searcher.index else {}
    return {
        "rows": rows,
        "positions": positions,
        "values": values,
        "recall": np.array(searcher.recall if searcher else np.nan),
        "unit": np.array(unit),
        **{f"index/{key}": array for key, array in index.items()},
    }


def merged_parts(view: View, parts: Sequence[Mapping[str, Any]]) -> NeighborGraph:
    first = parts[0]
    positions, values = first["positions"], first["values"]
    if len(parts) > 1:
        shape = (sum(len(part["rows"]) for part in parts), positions.shape[1])
        positions, values = np.empty(shape, np.int32), np.empty(shape, np.float32)
        for part in parts:
            positions[part["rows"]], values[part["rows"]] = part["positions"], part["values"]
    recall = float(first["recall"])
    _warn_of_recall(recall, view.name)
    is_distance, unit = view.kind != "similarity", float(first["unit"])
    found = None if np.isnan(recall) else recall
    return NeighborGraph(positions, values, is_distance, found, unit, stored_index(first, "", view))


def stored_index(arrays: Mapping[str, Any], prefix: str, view: View) -> Index | None:
    prefix += "index/"
    own = {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
    return Index.from_arrays(own, view) if own else None


def _unit(view: View) -> float:
    if view.metric == "cosine":
        return 1.0
    largest = float(max(view.matrix.max(), -view.matrix.min()))
    return largest if largest and not _ORDINARY[0] < largest < _ORDINARY[1] else 1.0
