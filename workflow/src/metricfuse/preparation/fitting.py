"""Choose and learn a view's preparation, from a bounded sample of its rows."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix, as_matrix, count_where, rows_at
from metricfuse._core.errors import InputError, naming
from metricfuse._core.messages import counted
from metricfuse._core.spill import release
from metricfuse.data.ids import examples, numbered
from metricfuse.data.view import FeatureView, View
from metricfuse.distances.registry import metric_named
from metricfuse.features.registry import SCALINGS
from metricfuse.neighbors.order import content_order, sample_hashes
from metricfuse.preparation import components as pca
from metricfuse.preparation.columns import indicator_counts
from metricfuse.preparation.data_types import WIDE, Defaults, defaults_for
from metricfuse.preparation.fitted import Preparation, check_values, numeric_columns, with_low
from metricfuse.preparation.scaling import KEEP_ZEROS, Scaling, are_censored, low_values, medians

_MAX_FITTED = 20_000
# No index can search by Gower's distance.
_MAX_FOR_GOWER = 50_000
# A few categories beside many measurements describe the samples, and are not measurements.
_ANNOTATION = 0.05
_MIN_REDUCED = 15


def fit_preparation(
    view: FeatureView,
    *,
    metric: str | None = None,
    scaling: str | None = None,
    components: int | None = None,
    impute: bool = False,
) -> Preparation:
    """Choose what is not given from the view's values. `impute` fills gaps with medians.

    A view is reduced unasked only if its scaling was chosen too.
    """
    with naming(f"view {view.name}"):
        if scaling not in (None, *SCALINGS):
            raise InputError(f"unknown scaling {scaling!r}: use one of {', '.join(SCALINGS)}")
        matrix = as_matrix(view.matrix)
        n, width = matrix.shape
        sample = _sample(replace(view, matrix=matrix))
        release()
        low = None if sparse.issparse(matrix) or view.descriptor else low_values(sample)
        n_low = count_where(matrix, lambda values: values == -np.inf)
        if n_low:
            matrix, sample = with_low(matrix, low), with_low(sample, low)
        check_values(matrix, view.ids, view.columns, "none", "euclidean")
        gaps = count_where(matrix, np.isnan)
        release()
        is_censored = gaps and low is not None and not view.levels and are_censored(sample)
        defaults = _defaults(view, sample, has_gaps=gaps > 0 and not impute and not is_censored)
        if components is None:
            is_free = scaling is None and metric in (None, "euclidean", "cosine")
            is_wide = width > WIDE and n >= _MIN_REDUCED
            reduces = is_free and is_wide and defaults.reduces
            components = min(pca.DEFAULT_COMPONENTS, n // 3) * reduces
        scaling, metric = _settled(defaults, scaling, metric, components, n)
        if scaling != "gower" and len(view.levels) == width:
            raise InputError(f"it holds only categories, so it needs gower scaling, not {scaling}")
        check_values(matrix, view.ids, view.columns, scaling, metric)

    release()
    unfitted = Scaling(scaling, np.empty(0), np.empty(0))
    found = Preparation(defaults.data_type, unfitted, metric, view.columns, width, view.levels)
    fill = low if is_censored else _fill(sample, view) if impute else None
    found = replace(found, fill=fill, low=low)
    sizes = indicator_counts(width, view.levels) if scaling == "gower" else None
    found = replace(found, scaler=Scaling.fit(found.unscaled(sample), scaling, sizes))
    notes = [f"{defaults.reason}. Scaling: {scaling}. Metric: {metric}."]
    if n_low:
        notes.append(f"Values below a limit of detection ({n_low:,}) were imputed low.")
    if components:
        found, note = _reduced(found, sample, components)
        notes.append(note)
    return replace(found, notes=(*notes, *_notes_on_columns(found, gaps, sizes)))


def fitted_values(view: View) -> int:
    """How many values a view's preparation is learnt from."""
    return _n_fitted(view) * view.matrix.shape[1]


def _n_fitted(view: View) -> int:
    """PCA fits the noise of the rows it sees, unless they outnumber the features."""
    return min(view.n_samples, max(_MAX_FITTED, 2 * view.matrix.shape[1]))


def _sample(view: FeatureView) -> Matrix:
    """In an order that the data decide, so that no sum depends on the order of the file."""
    order = content_order([np.arange(view.n_samples)], [sample_hashes(view)], view.n_samples, 0)
    return rows_at(view.matrix, order[: _n_fitted(view)])


def _defaults(view: FeatureView, sample: Matrix, *, has_gaps: bool) -> Defaults:
    width, metric = sample.shape[1], "gower" if has_gaps else "euclidean"
    if len(view.levels) > _ANNOTATION * width:
        reason = (
            "Columns hold " + ("categories", "numbers and categories")[len(view.levels) < width]
        )
        return Defaults("mixed", "gower", metric, reason)
    numbers = sample[:, numeric_columns(width, view.levels)] if view.levels else sample
    defaults = defaults_for(view, numbers)
    if has_gaps and width <= WIDE and defaults.scaling in ("zscore", "logzscore", "pareto"):
        return Defaults("mixed", "gower", metric, "Columns hold measurements with gaps")
    return defaults


def _settled(
    defaults: Defaults, scaling: str | None, metric: str | None, components: int, n: int
) -> tuple[str, str]:
    """The scaling and the metric."""
    # Such a metric compares histograms as they are, and cannot take centred values.
    non_negative = metric is not None and metric_named(metric).non_negative
    scaling = scaling or ("none" if non_negative else "gower" if metric == "gower" else None)
    scaling = scaling or defaults.scaling
    if metric is None:
        metric = "cosine" if components else defaults.metric
        if metric == "gower" and (scaling != "gower" or n > _MAX_FOR_GOWER):
            metric = "euclidean"
    if non_negative and (components or scaling not in KEEP_ZEROS):
        cause = "PCA" if components else f"{scaling} scaling"
        raise InputError(f"{metric} cannot take the negative values that {cause} makes")
    if metric == "gower" and (components or scaling != "gower"):
        raise InputError("the metric gower needs the scaling gower, and no components")
    return scaling, metric


def _fill(sample: Matrix, view: FeatureView) -> np.ndarray:
    """Medians, and the commonest category."""
    fill = medians(sample)
    for place in view.levels:
        codes = sample[:, place]
        fill[place] = np.bincount(codes[codes >= 0].astype(int), minlength=1).argmax()
    return fill


def _reduced(found: Preparation, sample: Matrix, count: int) -> tuple[Preparation, str]:
    scaled, depth = found.scaled(sample, for_pca=True), None
    if found.scaling == "lsi" and found.data_type != "shares":
        depth = np.log1p(np.asarray((sample > 0).sum(axis=1)))
    reduction, n_dropped = pca.fit_reduction(scaled, count, depth)
    note = f"PCA keeps {counted(reduction.basis.shape[1], 'component')}"
    note += f", after dropping {n_dropped} for following depth." if n_dropped else "."
    # The halves of components are unrelated by construction.
    if found.data_type == "components" or scaled.shape[1] < 4:
        return replace(found, reduction=reduction), note
    return replace(
        found, reduction=reduction, reliability=pca.reliability(scaled, count, depth)
    ), note


def _notes_on_columns(found: Preparation, gaps: int, sizes: np.ndarray | None) -> list[str]:
    notes, names = [], found.features or numbered(found.n_features)
    if gaps:
        how = "were replaced by the mean of their feature"
        how = "are left out of each comparison" if found.metric == "gower" else how
        how = how if found.fill is None else "were replaced by the median of their feature"
        if found.fill is not None and found.fill is found.low:
            how = "were imputed low, as the lowest features have the most"
        notes.append(f"Missing values ({gaps:,}) {how}.")
    weights = found.scaler.weights
    if sizes is not None:
        weights = weights[np.cumsum(sizes) - 1]
    elif found.levels:
        unused = examples([names[place] for place in found.levels])
        notes.append(f"Columns of categories are unused, except by gower scaling: {unused}.")
        names = [name for place, name in enumerate(names) if place not in found.levels]
    if constant := [names[place] for place in np.flatnonzero(weights == 0)]:
        notes.append(f"Constant features ({len(constant):,}) are unused: {examples(constant)}.")
    return notes
