"""Place new samples among fitted ones, without refitting.

A new sample takes one step along its summed evidence, and averages the fused similarities of
the samples that it reaches.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix, as_matrix, refuse_entries, refuse_non_finite
from metricfuse._core.errors import InputError, naming
from metricfuse.auto.joining import union_of_ids
from metricfuse.distances.pairwise import checked_features
from metricfuse.fusion.auto.evidence import RankedView, summed_evidence
from metricfuse.fusion.auto.method import Fusion
from metricfuse.graph.views import View, examples, is_table, listed_views
from metricfuse.neighbors.exact import lists_for_new
from metricfuse.neighbors.sparse_rows import rows_summing_to_one
from metricfuse.neighbors.walks import ranked_steps


@dataclass(frozen=True)
class FittedView:
    metric: str
    rows: np.ndarray  # the positions of its samples among all fitted ones
    features: Matrix | None
    names: list[Any] | None  # of a DataFrame's features, or else of its samples


def first_steps(fusion: Fusion, fitted: Sequence[FittedView], views: Any) -> sparse.csr_array:
    """Where each new sample steps to: one row each, over the fitted samples, that sums to 1."""
    views = listed_views(views)
    if len(views) != len(fitted):
        raise InputError(
            f"{len(fitted)} views were fitted, and there are {len(views)}; "
            "pass None for a view that the new samples lack"
        )
    present = [number for number, data in enumerate(views) if data is not None]
    if not present:
        raise InputError("the new samples need at least one view")
    all_lists = []
    for number in present:
        with naming(f"views[{number}]"):
            new = _checked_new(views[number], fitted[number])
            all_lists.append(lists_for_new(new, fitted[number].features))
    n_new, rows = _lined_up([views[number] for number in present], all_lists)
    ranked = [
        RankedView([lists], for_view, fitted[number].rows)
        for number, lists, for_view in zip(present, all_lists, rows, strict=True)
    ]
    shape = (n_new, len(fusion.order))
    evidence = summed_evidence(ranked, fusion.verdict.weights[present], fusion.n_neighbors, shape)
    return rows_summing_to_one(ranked_steps(evidence, fusion.n_neighbors))


def _lined_up(views: Sequence[Any], lists: Sequence[np.ndarray]) -> tuple[int, list[np.ndarray]]:
    tables = [view for view in views if is_table(view)]
    if len(tables) == len(views):
        ids, rows = union_of_ids(tables)
        return len(ids), rows
    if any(not table.index.equals(tables[0].index) for table in tables):
        raise InputError("the DataFrames list their samples differently; pass only DataFrames")
    lengths = [len(for_view) for for_view in lists]
    if len(set(lengths)) > 1:
        raise InputError(f"the views hold different numbers of new samples: {lengths}")
    return lengths[0], [np.arange(lengths[0])] * len(views)


def _checked_new(data: Any, fitted: FittedView) -> View:
    ids = data.index.tolist() if is_table(data) else None
    if ids is not None and data.index.has_duplicates:
        raise InputError(f"repeated sample IDs: {examples(data.index[data.index.duplicated()])}")
    if fitted.metric == "neighbors":
        return View(_checked_new_lists(data, fitted), fitted.metric)
    if ids is not None and fitted.names is not None and data.columns.tolist() != fitted.names:
        data = data.iloc[:, _places(fitted.names, data.columns)]
    matrix = as_matrix(data)
    if fitted.features is not None:
        if matrix.shape[1] != fitted.features.shape[1]:
            raise InputError(
                f"it has {matrix.shape[1]} features, and {fitted.features.shape[1]} were fitted"
            )
        return View(checked_features(matrix, fitted.metric, ids, fitted.names), fitted.metric)
    if matrix.shape[1] != len(fitted.rows):
        raise InputError(
            f"it needs one column for each of its {len(fitted.rows)} fitted samples, "
            f"and has {matrix.shape[1]}"
        )
    if sparse.issparse(matrix):
        if fitted.metric == "precomputed":
            raise InputError("a sparse distance matrix leaves distances unknown; pass it dense")
        matrix = matrix.toarray()
    refuse_non_finite(matrix, ids, fitted.names)
    rounding = 1e-6 * np.abs(matrix).max()
    refuse_entries(matrix, lambda x: x < -rounding, "it cannot be negative", ids, fitted.names)
    return View(matrix, fitted.metric)


def _places(names: list[Any], columns: Any) -> np.ndarray:
    if columns.has_duplicates:
        raise InputError(f"repeated columns: {examples(columns[columns.duplicated()])}")
    # A CSV file gives numeric IDs as numbers in the index and as text in the header.
    places = columns.astype(str).get_indexer([str(name) for name in names])
    if missing := [name for name, place in zip(names, places, strict=True) if place < 0]:
        raise InputError(f"it lacks {len(missing)} of the fitted columns: {examples(missing)}")
    return places


def _checked_new_lists(data: Any, fitted: FittedView) -> np.ndarray:
    """Lists of IDs if the fitted ones were, or else of positions; without gaps or repeats."""
    n = len(fitted.rows)
    if is_table(data) and fitted.names is not None:
        codes = {name: place for place, name in enumerate(fitted.names)}
        entries = data.to_numpy(object)
        lists = np.array([[codes.get(entry, -1) for entry in row] for row in entries], np.intp)
        if len(unknown := entries[(lists < 0) & data.notna().to_numpy()]):
            raise InputError(f"it lists samples that were not fitted: {examples(unknown)}")
    else:
        try:
            lists = np.asarray(data)
        except ValueError:
            raise InputError("the neighbour lists differ in length; pad them with -1") from None
    is_valid = lists.ndim == 2 and lists.size and lists.dtype.kind in "iu"
    if not is_valid or lists.min() < -1 or lists.max() >= n:
        raise InputError(f"neighbour lists are a 2-D array of positions from 0 to {n - 1}, or -1")
    compact = np.full(lists.shape, -1)
    for row, out in zip(lists, compact, strict=True):
        kept = list(dict.fromkeys(row[row >= 0].tolist()))
        out[: len(kept)] = kept
    return compact
