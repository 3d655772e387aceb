"""From the files of new samples to their neighbours and clusters in a saved model."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from metricfuse._core.errors import InputError, naming
from metricfuse._core.messages import counted, grouped_notes
from metricfuse.data.ids import examples
from metricfuse.data.join import join_views
from metricfuse.features.preparation import Preparation
from metricfuse.inputs.view import InputView
from metricfuse.io.model import FittedView, Model
from metricfuse.model.matching import matched_views
from metricfuse.model.placement import NewView, Placement, place
from metricfuse.model.tables import warn_of_formulas


def query_files(
    model: Model,
    files: Sequence[str],
    samples_in: Sequence[str | None],
    top: int,
    progress: Callable[[str], None],
) -> tuple[list[str], Placement, list[str]]:
    """The new samples' IDs, their places, and notes on how the files were read."""
    progress("Reading the new samples")
    matched = matched_views(model, files, samples_in)
    joined = join_views(list(matched.values()))
    tables = dict(zip(matched, zip(joined.views, joined.rows, strict=True), strict=True))
    ids, views, notes = joined.ids, [], list(joined.notes)
    notes += grouped_notes((view.name, note) for view in joined.views for note in view.notes)
    for fitted in model.views:
        if fitted.table in tables:
            view, rows = tables[fitted.table]
            views.append(NewView(fitted, rows, _prepared(view, fitted)))
            notes.append(f"{view.source} was read as the view {fitted.name}.")
        else:
            notes.append(f"The new samples lack the view {fitted.name}.")

    progress(f"Placing {counted(len(ids), 'sample')}")
    namesakes = np.full(len(ids), -1)
    # Positions, and the names of images within their folder, repeat without meaning anything.
    are_named = any(view.has_ids and not view.images for view in joined.views)
    if are_named and any(view.has_ids for view in model.views):
        places = {sample: position for position, sample in enumerate(model.ids)}
        namesakes = np.array([places.get(sample, -1) for sample in ids])
    placement = place(model, views, namesakes, top)

    def named(rows: np.ndarray) -> str:
        return f"{len(rows):,}: {examples(sorted(ids[row] for row in rows))}"

    if len(lost := np.flatnonzero(placement.clusters < 0)):
        raise InputError(f"some new samples are similar to no fitted sample ({named(lost)})")
    if len(known := np.flatnonzero(namesakes >= 0)):
        warnings.warn(
            f"some new samples have the ID of a fitted one ({named(known)}), which is left out "
            "of their neighbours",
            stacklevel=2,
        )
    for new, far in zip(views, placement.far, strict=True):
        if len(far):
            warnings.warn(
                f"in {new.fitted.name}, some new samples lie far from all fitted ones "
                f"({named(far)}); check that they were measured and scaled alike",
                stacklevel=2,
            )
    warn_of_formulas([*ids, *model.ids])
    return ids, placement, notes


def _prepared(view: InputView, fitted: FittedView) -> np.ndarray:
    if fitted.kind != "features":
        return view.matrix
    with naming(view.source):
        return Preparation.from_arrays(fitted.preparation).apply(replace(view, name=fitted.name))
