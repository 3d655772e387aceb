"""What was learnt about a view of features, to be applied to the same or to new samples."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self, TypedDict

import numpy as np
from scipy import sparse

from metricfuse._core import limits
from metricfuse._core.arrays import Matrix, extremes, refuse_entries
from metricfuse._core.errors import InputError, naming
from metricfuse._core.parallel import blocks, one_blas_thread, thread_map
from metricfuse.data.view import FeatureView
from metricfuse.distances.cosine import unit_rows
from metricfuse.distances.gower import with_presence
from metricfuse.distances.registry import metric_named
from metricfuse.preparation.columns import fitted_columns, indicator_counts, indicators
from metricfuse.preparation.components import Reduction
from metricfuse.preparation.scaling import KEEP_ZEROS, NEED_NON_NEGATIVE, Scaling, filled

FORMAT_VERSION = 2
_VALUES_PER_BLOCK = 2**19
_MIN_ROWS_PER_BLOCK = 16


class PreparationSummary(TypedDict):
    data_type: str
    scaling: str
    metric: str
    components: int
    reliability: float | None
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Preparation:
    data_type: str
    scaler: Scaling
    metric: str
    features: list[str] | None  # their names, if the file had any
    n_features: int
    levels: dict[int, list[str]] = field(default_factory=dict)
    fill: np.ndarray | None = None  # what replaces a missing value of each feature, when imputing
    reduction: Reduction | None = None
    reliability: float = np.nan  # of a reduced view; see `components.reliability`
    notes: tuple[str, ...] = ()
    low: np.ndarray | None = None  # what replaces -inf, a value below the limit of detection

    @property
    def scaling(self) -> str:
        return self.scaler.name

    @cached_property
    def places(self) -> dict[str, int]:
        """The column of each named feature."""
        return {name: place for place, name in enumerate(self.features or ())}

    @property
    def components(self) -> int:
        return self.reduction.count if self.reduction else 0

    def summary(self) -> PreparationSummary:
        return {
            "data_type": self.data_type,
            "scaling": self.scaling,
            "metric": self.metric,
            "components": self.components,
            "reliability": None if np.isnan(self.reliability) else round(self.reliability, 3),
            "notes": list(self.notes),
        }

    def columns_of(self, view: FeatureView) -> Matrix:
        """The view's values as they were read, with the fitted features in the fitted order."""
        absent = 0 if self.scaling in ("tfidf", "lsi") else np.nan
        with naming(f"view {view.name}"):
            matrix = fitted_columns(view, self.features, self.n_features, self.levels, absent)
            matrix = with_low(matrix, self.low)
            check_values(matrix, view.ids, self.features, self.scaling, self.metric)
        return matrix

    def apply(self, view: FeatureView) -> Matrix:
        return self.transform(self.columns_of(view))

    def transform(self, matrix: Matrix) -> Matrix:
        """In blocks, so that a wide view is never copied whole."""
        n, is_sparse = matrix.shape[0], sparse.issparse(matrix)
        if (
            not self.reduction
            and self.scaling in KEEP_ZEROS
            and (is_sparse or self.scaling == "none")
        ):
            return self.scaled(matrix)
        stays_sparse = is_sparse and self.scaling in KEEP_ZEROS
        width = matrix.nnz // n + 1 if stays_sparse else matrix.shape[1]
        is_small = self.reduction and 1e-15 < self.reduction.anchor < 1e15
        dtype = np.float32 if is_small else matrix.dtype
        first = self._transformed(matrix[:1])
        if n == 1:
            return first.astype(dtype, copy=False)
        limits.check_values(n * first.shape[1])
        out = np.empty((n, first.shape[1]), dtype)

        def fill(rows: slice) -> None:
            out[rows] = self._transformed(matrix[rows])

        with one_blas_thread():
            thread_map(fill, blocks(n, max(_VALUES_PER_BLOCK // width, _MIN_ROWS_PER_BLOCK)))
        return out

    def unscaled(self, matrix: Matrix) -> Matrix:
        """What the scaling takes: indicators for categories, or else the numbers alone."""
        matrix = matrix if self.fill is None else filled(matrix, self.fill)
        if self.scaling == "gower":
            return indicators(matrix, self.levels)
        return matrix[:, numeric_columns(self.n_features, self.levels)] if self.levels else matrix

    def scaled(self, matrix: Matrix, *, for_pca: bool = False) -> Matrix:
        matrix = self.scaler.apply(self.unscaled(matrix))
        if self.metric == "gower":
            sizes = indicator_counts(self.n_features, self.levels)
            return with_presence(matrix, np.repeat(1 / sizes, sizes))
        matrix = self.scaler.filled(matrix)
        # Otherwise the first components would be the lengths of the rows.
        return unit_rows(matrix)[0] if for_pca and self.scaling == "tfidf" else matrix

    def _transformed(self, matrix: Matrix) -> np.ndarray:
        scaled = self.scaled(matrix, for_pca=bool(self.reduction))
        return self.reduction.apply(scaled) if self.reduction else scaled

    def arrays(self) -> dict[str, np.ndarray]:
        """Plain arrays, from which `from_arrays` makes an equal preparation."""
        scaler = self.scaler
        arrays: dict[str, Any] = {
            "version": FORMAT_VERSION,
            "data_type": self.data_type,
            "scaling": self.scaling,
            "metric": self.metric,
            "features": np.array(self.features or [], dtype=str),
            "n_features": self.n_features,
            "levels": json.dumps(self.levels),
            "offsets": scaler.offsets,
            "weights": scaler.weights,
            "units": scaler.units,
            "means": scaler.means,
            "fill": np.empty(0) if self.fill is None else self.fill,
            "low": self.low,
            "reliability": self.reliability,
            "notes": np.array(self.notes, dtype=str),
        }
        if self.reduction:
            arrays |= {f"pca_{key}": value for key, value in vars(self.reduction).items()}
        return {key: np.asarray(value) for key, value in arrays.items() if value is not None}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        try:
            if int(arrays["version"]) > FORMAT_VERSION:
                raise InputError("the preparation was saved by a newer metricfuse; upgrade")
            fitted = (arrays["offsets"], arrays["weights"], arrays["units"])
            reduction = None
            if "pca_basis" in arrays:
                count, anchor = int(arrays["pca_count"]), float(arrays["pca_anchor"])
                axes = arrays["pca_means"], arrays["pca_basis"]
                reduction = Reduction(count, *axes, anchor, arrays.get("pca_gains"))
            levels = json.loads(str(arrays["levels"]))
            return cls(
                data_type=arrays["data_type"].item(),
                scaler=Scaling(arrays["scaling"].item(), *fitted, arrays["means"]),
                metric=arrays["metric"].item(),
                features=arrays["features"].tolist() or None,
                n_features=int(arrays["n_features"]),
                levels={int(place): names for place, names in levels.items()},
                fill=arrays["fill"] if arrays["fill"].size else None,
                reduction=reduction,
                reliability=float(arrays["reliability"]),
                notes=tuple(arrays["notes"].tolist()),
                low=arrays.get("low"),
            )
        except KeyError as error:
            raise InputError(f"the saved preparation lacks {error}") from None


def with_low(matrix: Matrix, low: np.ndarray | None) -> Matrix:
    """Without `low`, which older models lack, such values are gaps like any other."""
    if sparse.issparse(matrix) or extremes(matrix)[0] > -np.inf:
        return matrix
    return np.where(np.isneginf(matrix), np.nan if low is None else low, matrix).astype(
        matrix.dtype
    )


def numeric_columns(width: int, levels: Mapping[int, Any]) -> np.ndarray:
    return np.setdiff1d(np.arange(width), list(levels))


def check_values(
    matrix: Matrix, ids: list[str], features: list[str] | None, scaling: str, metric: str
) -> None:
    names, (lowest, highest) = features or range(1, matrix.shape[1] + 1), extremes(matrix)
    if np.isinf([lowest, highest]).any():
        refuse_entries(
            matrix, np.isinf, "every value must be finite, or named by --missing", ids, names
        )
    non_negative = metric_named(metric).non_negative
    if lowest < 0 and (non_negative or scaling in NEED_NON_NEGATIVE):
        reason = f"{metric if non_negative else scaling} needs values of zero or more"
        refuse_entries(matrix, lambda x: x < 0, reason, ids, names)
