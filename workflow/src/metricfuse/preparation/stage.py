"""The stage that prepares each view of features, and settles its metric."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix
from metricfuse._core.errors import InputError
from metricfuse._core.messages import grouped_notes, warn
from metricfuse._core.parallel import side_by_side
from metricfuse._core.spill import spilled
from metricfuse.data.ids import examples
from metricfuse.data.join import empty_rows
from metricfuse.data.view import FeatureView, View, ViewSet
from metricfuse.preparation.components import MAX_VALUES_SIDE_BY_SIDE
from metricfuse.preparation.fitted import Preparation
from metricfuse.preparation.fitting import fit_preparation, fitted_values
from metricfuse.preparation.scaling import KEEP_ZEROS
from metricfuse.preparation.view import PreparedView

_MIN_KEPT = 3


class Choice(NamedTuple):
    """What a user asked of one view. None leaves it to be chosen from the data."""

    metric: str | None = None
    scaling: str | None = None
    components: int | None = None


def prepared(
    view: View,
    metric: str | None = None,
    scaling: str | None = None,
    components: int | None = None,
    *,
    impute: bool = False,
) -> PreparedView:
    if not isinstance(view, FeatureView):
        raise InputError(
            f"view {view.name}: only features are prepared, and its kind is {view.kind}"
        )
    found = fit_preparation(
        view, metric=metric, scaling=scaling, components=components, impute=impute
    )
    return _applied(found, view)


def _applied(preparation: Preparation, view: FeatureView) -> PreparedView:
    return PreparedView.of(view, preparation, spilled(preparation.apply(view)))


def _fitted(view: View, choice: Choice, impute: bool, raw: bool) -> Preparation | None:
    if not isinstance(view, FeatureView):
        return None
    if not impute and len(lost := np.flatnonzero(empty_rows(view))):
        raise InputError(
            f"view {view.name}: every value of sample {view.ids[lost[0]]!r} is missing, "
            "and no other view describes it; leave it out, or use the impute option"
        )
    choice = choice._replace(scaling=choice.scaling or ("none" if raw else None))
    return fit_preparation(view, **choice._asdict(), impute=impute)


def prepare_views(
    views: ViewSet, choices: Sequence[Choice], *, impute: bool = False, raw: bool = False
) -> ViewSet:
    """With `raw`, a view is scaled only if its choice says so."""
    notes = [
        (view.name, note)
        for view in {v.table: v for v in views}.values()
        for note in view.origin.notes
    ]
    tables = Counter(view.table for view in views)
    result: list[View] = []
    blank = []
    jobs = [partial(_fitted, *pair, impute, raw) for pair in zip(views, choices, strict=True)]
    are_small = max(map(fitted_values, views)) <= MAX_VALUES_SIDE_BY_SIDE
    preparations = side_by_side(jobs) if are_small else [job() for job in jobs]
    for view, choice, found in zip(views, choices, preparations, strict=True):
        if isinstance(view, FeatureView) and found:
            own = _applied(found, view)
            name = view.name if tables[view.table] == 1 else f"{view.name}_{found.metric}"
            while name in (other.name for other in result):
                name += f"_{found.scaling}"
            blank.append(blank_rows(view.matrix, found))
            view = replace(own, name=name)
            notes += ((name, note) for note in found.notes)
        else:
            blank.append(np.zeros(view.n_samples, bool))
            for setting in (key for key, value in choice._asdict().items() if value):
                message = f"{view.name} is of the kind {view.kind}, so it takes no {setting}"
                warn(message)
        result.append(view)
    result, said = without_blank_rows(result, blank, views.n_samples, _MIN_KEPT)
    return replace(views, views=result, notes=(*views.notes, *grouped_notes([*notes, *said])))


def blank_rows(matrix: Matrix, preparation: Preparation) -> np.ndarray:
    """Which rows are all zero, where only the proportions within a row count."""
    is_angle = preparation.metric == "cosine" and preparation.scaling in KEEP_ZEROS
    if not (is_angle or preparation.scaling in ("clr", "lsi")):
        return np.zeros(matrix.shape[0], bool)
    return np.asarray((matrix != 0).sum(axis=1)) == 0 if sparse.issparse(matrix) else ~matrix.any(1)


def without_blank_rows(
    views: Sequence[View], blank: Sequence[np.ndarray], n_samples: int, min_kept: int
) -> tuple[list[View], list[tuple[str, str]]]:
    """A blank row is no evidence, so its sample lacks the view. Also returns notes, by view."""
    is_described = np.zeros(n_samples, bool)
    for view, is_blank in zip(views, blank, strict=True):
        is_described[view.rows[~is_blank]] = True
    result, notes = [], []
    for view, is_blank in zip(views, blank, strict=True):
        is_dropped = is_blank & is_described[view.rows]
        is_dropped &= np.count_nonzero(~is_dropped) >= min_kept
        if len(rows := np.flatnonzero(is_dropped)):
            named = f"({len(rows):,}) count as lacking this view: "
            named += examples(sorted(view.ids[row] for row in rows))
            notes.append((view.name, f"Samples with only zeros {named}."))
        if len(rows := np.flatnonzero(is_blank & ~is_described[view.rows])):
            warn(
                f"in {view.name}, some samples have only zeros ({len(rows):,}: "
                f"{examples(sorted(view.ids[row] for row in rows))}), and no other view "
                "describes them; their neighbours and clusters mean nothing"
            )
        result.append(view.among(np.flatnonzero(~is_dropped)))
    return result, notes
