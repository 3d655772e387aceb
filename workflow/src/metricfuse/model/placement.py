"""Place new samples among fitted ones, without refitting.

A new sample takes one step along the summed evidence of the views that it has, and averages the
fused neighbour lists of the samples that it reaches. So it works for every method.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from metricfuse._core.errors import InputError, naming
from metricfuse._core.messages import grouped_notes
from metricfuse._core.parallel import blocks
from metricfuse.data.graph import NeighborGraph
from metricfuse.data.join import empty_rows, join_views
from metricfuse.data.lists import LIST_LENGTH, as_sparse
from metricfuse.data.view import View, ViewSet
from metricfuse.features.batches import as_fitted_batches
from metricfuse.features.stage import blank_rows, without_blank_rows
from metricfuse.fusion.planning import MIN_LISTED
from metricfuse.io.model import Model
from metricfuse.model import placement_v1
from metricfuse.model.measured import with_measured
from metricfuse.neighbors.evidence import Rankings, summed_evidence
from metricfuse.neighbors.search import search, search_new
from metricfuse.neighbors.sparse_rows import largest_products, rows_summing_to_one
from metricfuse.neighbors.walks import ranked_steps

_VOTERS = 20


@dataclass(frozen=True, eq=False)
class Placement:
    views: ViewSet  # of the new samples, as they were read
    neighbors: NeighborGraph  # among the fitted samples
    clusters: np.ndarray  # -1 for a sample with no neighbours
    searched: dict[int, View]  # prepared, by the number of the fitted view
    batches: np.ndarray | None  # that of each new sample, if they were given
    known: np.ndarray  # for each new sample, the fitted one that was not to be listed, or -1


def place(
    model: Model,
    tables: Mapping[int, View],
    count: int,
    *,
    by_id: bool = False,
    linked: bool = True,
    batches_of: Callable[[list[str]], list[str]] | None = None,
) -> Placement:
    """`tables` holds the new view of some fitted tables, by their numbers.

    With `by_id`, a sample does not list the fitted one that has its ID.
    """
    joined = join_views(list(tables.values()), linked=linked)
    by_table = dict(zip(tables, joined, strict=True))
    present = [number for number, view in enumerate(model.views) if view.table in by_table]
    batches = np.array(batches_of(joined.ids)) if batches_of else None
    pairs = [_prepared(by_table[model.views[v].table], model, v, batches) for v in present]
    # Version 1 was fitted with its blank rows.
    blank = [is_blank & (model.mu is None) for _, is_blank in pairs]
    kept, notes = without_blank_rows([view for view, _ in pairs], blank, joined.n_samples, 0)
    joined = replace(joined, notes=(*joined.notes, *grouped_notes(notes)))
    listed = max(LIST_LENGTH, model.n_neighbors)
    new = {
        v: replace(
            with_measured(view, replace(whole, matrix=whole.measured), view.n_samples),
            graph=search_new(view, model.views[v], listed, model.indexes.get(v)),
        )
        for v, view, (whole, _) in zip(present, kept, pairs, strict=True)
        if view.n_samples
    }

    first_steps = _first_steps if model.mu is None else placement_v1.first_steps
    steps = first_steps(model, new, joined.n_samples)
    new_ids = set(joined.ids)
    places = {s: place for place, s in enumerate(model.ids if by_id else ()) if s in new_ids}
    known = np.array([places.get(sample, -1) for sample in joined.ids])
    # The clusters must not depend on how many neighbours are asked for.
    voters = _reached(model, steps, known, MIN_LISTED)
    neighbors = voters if count <= MIN_LISTED else _reached(model, steps, known, count)
    return Placement(joined, neighbors, _vote(voters, model.clusters), new, batches, known)


def _prepared(
    view: View, model: Model, number: int, batches: np.ndarray | None
) -> tuple[View, np.ndarray]:
    """The view as the fitted one was prepared, and which of its rows are blank."""
    if not (fitted := model.views[number]).holds_features:
        return replace(view, measured=view.matrix), np.zeros(view.n_samples, bool)
    with naming(view.source):
        matrix = fitted.preparation.columns_of(view := replace(view, name=fitted.name))
        if fitted.preparation.fill is None and len(lost := np.flatnonzero(empty_rows(view))):
            raise InputError(f"every value of sample {view.ids[lost[0]]!r} is missing")
    prepared = fitted.preparation.transform(matrix)
    if fitted.batch_offsets is not None:
        own = None if batches is None else batches[view.rows].tolist()
        prepared = as_fitted_batches(prepared, own, fitted, model.batches)
    return replace(view, matrix=prepared, measured=matrix), blank_rows(matrix, fitted.preparation)


def _first_steps(model: Model, new: Mapping[int, View], n_new: int) -> sparse.csr_array:
    ranked = [
        Rankings([search(view).positions], view.rows, model.views[v].rows)
        for v, view in new.items()
    ]
    weights, size = model.weights[list(new)], model.n_neighbors
    evidence = summed_evidence(ranked, weights, size, (n_new, len(model.ids)))
    return rows_summing_to_one(ranked_steps(evidence, size))


def _reached(model: Model, steps: sparse.csr_array, known: np.ndarray, count: int) -> NeighborGraph:
    width = count if model.mu is None else None
    rows = np.unique(steps.indices)
    lists, scores = model.neighbors.positions[rows, :width], model.neighbors.values[rows, :width]
    # A sample is as close to itself as to its best neighbour.
    scores = np.column_stack([np.where(scores[:, 0] > 0, scores[:, 0], 1), scores])
    fused = as_sparse(np.column_stack([rows, lists]), scores, len(model.ids))
    fused = fused if model.mu is None else rows_summing_to_one(fused)
    positions, scores = largest_products(steps[:, rows], fused, count + 1)
    is_known = positions == known[:, None]
    positions[is_known], scores[is_known] = -1, 0
    order = np.argsort(is_known, axis=1, kind="stable")
    positions, scores = (np.take_along_axis(x, order, axis=1) for x in (positions, scores))
    return NeighborGraph(positions, scores)


def confidence(neighbors: NeighborGraph, clusters: np.ndarray, own: np.ndarray) -> np.ndarray:
    """The share of each sample's scores that go to members of its `own` cluster."""
    inside, total = np.zeros((2, len(own)))
    for rows in blocks(len(own), 2**15):
        scores, others = (x[rows, :MIN_LISTED] for x in (neighbors.values, neighbors.positions))
        inside[rows] = (scores * (clusters[others] == own[rows, None])).sum(axis=1, dtype=float)
        total[rows] = scores.sum(axis=1, dtype=float)
    return inside / total.clip(1e-300)


def _vote(neighbors: NeighborGraph, clusters: np.ndarray) -> np.ndarray:
    """Each neighbour votes with its score squared, so that a small cluster is not outnumbered."""
    positions, scores = neighbors.positions[:, :_VOTERS], neighbors.values[:, :_VOTERS]
    votes = np.zeros((len(positions), clusters.max() + 1))
    np.add.at(
        votes, (np.arange(len(votes))[:, None], clusters[positions]), scores.astype(float) ** 2
    )
    return np.where(positions[:, 0] >= 0, votes.argmax(axis=1), -1)
