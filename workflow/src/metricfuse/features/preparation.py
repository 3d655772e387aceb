"""Learn how to scale a view of features, and apply that to the same or to new samples."""

import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix, as_matrix, refuse_entries
from metricfuse._core.errors import InputError, naming
from metricfuse._core.messages import grouped_notes
from metricfuse.data.ids import examples, hash_order, numbered
from metricfuse.data.view import View, ViewSet
from metricfuse.distances.registry import metric_named
from metricfuse.features.data_types import DataType, defaults_for
from metricfuse.features.registry import SCALINGS
from metricfuse.features.scaling import NEED_NON_NEGATIVE, fit_scaling, scaled

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Preparation:
    data_type: DataType
    scaling: str  # one of SCALINGS
    metric: str
    features: list[str] | None  # their names, if the file had any
    offsets: np.ndarray
    weights: np.ndarray
    fill: np.ndarray | None  # what replaces a missing value of each feature, when imputing
    notes: tuple[str, ...] = ()

    def apply(self, view: View) -> Matrix:
        """The scaled float64 matrix, with its features in the fitted order."""
        with naming(f"view {view.name}"):
            matrix = _filled(self._fitted_features(view), self.fill)
            _check_values(matrix, view.ids, self.features, self.scaling, self.metric)
            return scaled(matrix, self.scaling, self.offsets, self.weights)

    def arrays(self) -> dict[str, np.ndarray]:
        """Plain arrays, from which `from_arrays` makes an equal preparation."""
        return {
            "version": np.array(FORMAT_VERSION),
            "data_type": np.array(self.data_type),
            "scaling": np.array(self.scaling),
            "metric": np.array(self.metric),
            "features": np.array(self.features or [], dtype=str),
            "offsets": self.offsets,
            "weights": self.weights,
            "fill": np.empty(0) if self.fill is None else self.fill,
            "notes": np.array(self.notes, dtype=str),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        try:
            if int(arrays["version"]) > FORMAT_VERSION:
                raise InputError("the preparation was saved by a newer metricfuse; upgrade")
            return cls(
                data_type=arrays["data_type"].item(),
                scaling=arrays["scaling"].item(),
                metric=arrays["metric"].item(),
                features=arrays["features"].tolist() or None,
                offsets=arrays["offsets"],
                weights=arrays["weights"],
                fill=arrays["fill"] if arrays["fill"].size else None,
                notes=tuple(arrays["notes"].tolist()),
            )
        except KeyError as error:
            raise InputError(f"the saved preparation lacks {error}") from None

    def _fitted_features(self, view: View) -> Matrix:
        matrix = _features_of(view)
        if self.features is None or view.columns is None or view.columns == self.features:
            if matrix.shape[1] != len(self.weights):
                raise InputError(
                    f"it has {matrix.shape[1]:,} features, and {len(self.weights):,} were fitted"
                )
            return matrix
        places = {key: place for place, key in enumerate(_keys(view.columns))}
        wanted = list(_keys(self.features))
        if missing := [key[0] for key in wanted if key not in places]:
            is_transposed = not set(missing).isdisjoint(view.ids)
            raise InputError(
                f"it lacks {len(missing):,} of the fitted features: {examples(missing)}"
                + ("; its rows have these names, so its samples are in columns" * is_transposed)
            )
        return as_matrix(matrix[:, [places[key] for key in wanted]])


def fit_preparation(
    view: View, *, metric: str | None = None, scaling: str | None = None, impute: bool = False
) -> Preparation:
    """Choose what is not given from the view's values. `impute` fills gaps with medians."""
    with naming(f"view {view.name}"):
        if scaling not in (None, *SCALINGS):
            raise InputError(f"unknown scaling {scaling!r}: use one of {', '.join(SCALINGS)}")
        # Sums in this order do not depend on the order of the file.
        order = hash_order(view.ids)
        matrix, ids = _features_of(view)[order], [view.ids[row] for row in order]
        _check_finite(matrix, ids, view.columns, allow_gaps=impute)

        defaults = defaults_for(matrix)
        if view.images is not None:
            reason = "Image descriptors keep their own scale"
            defaults = defaults._replace(
                data_type="continuous", scaling="none", metric="euclidean", reason=reason
            )
        metric = metric or defaults.metric
        # Such a metric compares histograms as they are, and cannot take centred values.
        non_negative = metric_named(metric).non_negative
        scaling = scaling or ("none" if non_negative else defaults.scaling)
        if non_negative and scaling in ("zscore", "log"):
            raise InputError(
                f"{metric} cannot take the negative values that {scaling} scaling makes"
            )
        notes = [f"{defaults.reason}. Scaling: {scaling}. Metric: {metric}."]

        fill = _medians(matrix) if impute else None
        if gaps := np.count_nonzero(np.isnan(_values(matrix))):
            notes.append(f"Missing values ({gaps:,}) were replaced by the median of their feature.")
        matrix = _filled(matrix, fill)
        _check_values(matrix, ids, view.columns, scaling, metric)
        offsets, weights = fit_scaling(matrix, scaling)
        names = view.columns or numbered(len(weights))
        if constant := [names[place] for place in np.flatnonzero(weights == 0)]:
            notes.append(f"Constant features ({len(constant):,}) are unused: {examples(constant)}.")
        return Preparation(
            defaults.data_type, scaling, metric, view.columns, offsets, weights, fill, tuple(notes)
        )


class Choice(NamedTuple):
    """What a user asked of one view. None leaves it to be chosen from the data."""

    metric: str | None = None
    scaling: str | None = None


def prepared(view: View, *, impute: bool = False, **choice: str | None) -> View:
    preparation = fit_preparation(view, impute=impute, **choice)
    matrix = preparation.apply(view)
    return replace(view, matrix=matrix, metric=preparation.metric, preparation=preparation)


def prepare_views(
    views: ViewSet, choices: Sequence[Choice], *, impute: bool = False, raw: bool = False
) -> ViewSet:
    """The stage that scales each view of features and settles its metric.

    With `raw`, a view is scaled only if its choice says so.
    """
    result: list[View] = []
    notes = [
        (view.name, note) for view in {v.table: v for v in views}.values() for note in view.notes
    ]
    tables = Counter(view.table for view in views)
    for view, (metric, scaling) in zip(views, choices, strict=True):
        if view.holds_features:
            view = prepared(
                view, metric=metric, scaling=scaling or ("none" if raw else None), impute=impute
            )
            name = view.name if tables[view.table] == 1 else f"{view.name}_{view.metric}"
            while name in (other.name for other in result):
                name += f"_{view.preparation.scaling}"
            view = replace(view, name=name)
            notes += ((name, note) for note in view.preparation.notes)
        elif metric or scaling:
            setting = "metric" if metric else "scaling"
            warnings.warn(
                f"{view.name} is of the kind {view.kind}, so it takes no {setting}", stacklevel=2
            )
        result.append(view)
    return replace(views, views=result, notes=(*views.notes, *grouped_notes(notes)))


def _features_of(view: View) -> Matrix:
    if view.kind != "features":
        raise InputError(f"only features have a scaling and a metric, and its kind is {view.kind}")
    return as_matrix(view.matrix).astype(np.float64, copy=False)


def _keys(names: Sequence[str]) -> Iterator[tuple[str, int]]:
    """Gene names repeat, so the second of a name is matched to the second."""
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name, seen[name]


def _values(matrix: Matrix) -> np.ndarray:
    return matrix.data if sparse.issparse(matrix) else matrix


def _medians(matrix: Matrix) -> np.ndarray:
    """The lower median, which keeps counts whole. A feature with no value at all gets 0."""
    n, width = matrix.shape
    medians, places = np.zeros(width), np.arange(width)
    if sparse.issparse(matrix):
        matrix = matrix.tocsc()
        places = places[2 * np.diff(matrix.indptr) >= n]
    for place in places:
        column = matrix[:, [place]].toarray() if sparse.issparse(matrix) else matrix[:, place]
        known = np.sort(column[~np.isnan(column)])
        medians[place] = known[(len(known) - 1) // 2] if len(known) else 0
    return medians


def _filled(matrix: Matrix, fill: np.ndarray | None) -> Matrix:
    if fill is None or not (gaps := np.isnan(_values(matrix))).any():
        return matrix
    if not sparse.issparse(matrix):
        return np.where(gaps, fill, matrix)
    matrix = matrix.copy()
    matrix.data[gaps] = fill[matrix.indices[gaps]]
    return matrix


def _check_finite(
    matrix: Matrix, ids: list[str], features: list[str] | None, allow_gaps: bool = False
) -> None:
    names = features or range(1, matrix.shape[1] + 1)
    refuse_entries(matrix, np.isinf, "every value must be finite", ids, names)
    if not allow_gaps and (gaps := np.count_nonzero(np.isnan(_values(matrix)))):
        reason = (
            f"the value is missing ({gaps:,} in all); fill it in, or fit with the impute option "
            "to use each feature's median"
        )
        refuse_entries(matrix, np.isnan, reason, ids, names)


def _check_values(
    matrix: Matrix, ids: list[str], features: list[str] | None, scaling: str, metric: str
) -> None:
    _check_finite(matrix, ids, features)
    if (non_negative := metric_named(metric).non_negative) or scaling in NEED_NON_NEGATIVE:
        reason = f"{metric if non_negative else scaling} needs values of zero or more"
        names = features or range(1, matrix.shape[1] + 1)
        refuse_entries(matrix, lambda x: x < 0, reason, ids, names)
