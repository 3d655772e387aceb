"""From the inputs of new samples to their neighbours and clusters in a fitted model."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from metricfuse._core.errors import InputError
from metricfuse._core.messages import counted, grouped_notes
from metricfuse.data.ids import examples
from metricfuse.io.formats.frames import counts_rows
from metricfuse.io.formats.in_memory import index_of
from metricfuse.io.model import Model
from metricfuse.io.reading.sources import InMemory
from metricfuse.model.matching import matched_views
from metricfuse.model.placement import Placement, place
from metricfuse.model.tables import warn_of_formulas


def query(
    model: Model,
    inputs: Sequence[str | InMemory],
    names: Sequence[str | None],
    samples_in: Sequence[str | None],
    top: int,
    progress: Callable[[str], None],
    **reading: Any,
) -> tuple[Placement, list[str]]:
    """The places of the new samples, and notes on how they were read."""
    progress("Reading the new samples")
    matched = matched_views(model, inputs, names, samples_in, **reading)
    # Positions, and the names of images and texts, repeat without meaning anything.
    indexes = [index_of(source.data) for source in inputs if isinstance(source, InMemory)]
    by_id = any(view.has_ids and not view.medium for view in matched.values())
    by_id &= not any(index is not None and counts_rows(index) for index in indexes)
    progress(f"Placing {counted(max(view.n_samples for view in matched.values()), 'sample')}")
    placed = place(model, matched, top, by_id=by_id and any(v.has_ids for v in model.views))

    ids, notes = placed.views.ids, list(placed.views.notes)
    notes += grouped_notes((view.name, note) for view in placed.views for note in view.notes)
    for fitted in model.views:
        if fitted.table in matched:
            notes.append(f"{matched[fitted.table].source} was read as the view {fitted.name}.")
        else:
            notes.append(f"The new samples lack the view {fitted.name}.")

    def named(rows: np.ndarray) -> str:
        return f"{len(rows):,}: {examples(sorted(ids[row] for row in rows))}"

    if len(lost := np.flatnonzero(placed.clusters < 0)):
        raise InputError(f"some new samples are similar to no fitted sample ({named(lost)})")
    if len(known := np.flatnonzero(placed.known >= 0)):
        warnings.warn(
            f"some new samples have the ID of a fitted one ({named(known)}), which is left out "
            "of their neighbours",
            stacklevel=2,
        )
    for name, far in placed.far.items():
        if len(far):
            warnings.warn(
                f"in {name}, some new samples lie far from all fitted ones "
                f"({named(far)}); check that they were measured and scaled alike",
                stacklevel=2,
            )
    warn_of_formulas([*ids, *model.ids])
    return placed, notes
