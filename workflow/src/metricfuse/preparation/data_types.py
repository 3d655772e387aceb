"""Tell what sort of numbers a view holds, and the preparation that suits them.

docs/methods/preparation.md lists the rules. None depends on whether values are stored sparsely.
"""

import re
from typing import NamedTuple

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix, dense, stored_values
from metricfuse.data.view import FeatureView
from metricfuse.features.registry import Descriptor, descriptor_named

# Fewer whole-number columns than this are more often ages, scores and sizes than counts.
_MANY = 20
# From here on, columns are of one kind, such as genes, and seldom in units of their own.
_ALIKE = 50
WIDE = 100
_MOSTLY_ZERO, _NEARLY_ALL = 0.6, 0.8
# Counts thin out towards their largest value. Grey levels and ratings do not.
_COUNTS_IN_UPPER_HALF = 0.02
_LEANING, _SKEWED = 0.25, 1
_UNEVEN_MEANS, _DECADE = 3, 10
_UNEVEN_SPREADS = 30
_SAME_TOTAL = 0.01
_MAX_INSPECTED, _MAX_VALUES = 2000, 2 * 10**7
_COORDINATE = re.compile(
    r"(x_)?(pca?|p?co?a?|lsi|svd|umap|t-?sne|d[cm]|diffmap|n?mds|axis|comp(onent)?|factor|lf|"
    r"latent|dim(ension)?|emb(ed(ding)?)?|harmony|scvi)[\W_]?\d*",
    re.IGNORECASE,
)


class Defaults(NamedTuple):
    data_type: str
    scaling: str
    metric: str  # unless the view is reduced
    reason: str
    reduces: bool = True  # whether a wide view gains from PCA


def defaults_for(view: FeatureView, matrix: Matrix) -> Defaults:
    """`matrix` is a sample of the view's rows, in random order, with its categories left out."""
    if view.descriptor:
        return _of_descriptor(descriptor_named(view.descriptor))
    n_rows = _MAX_VALUES * matrix.shape[0] // max(stored_values(matrix).size, 1)
    seen = _Evidence(matrix[: np.clip(n_rows, _MAX_INSPECTED // 4, _MAX_INSPECTED)])
    width, values = matrix.shape[1], seen.values
    if (values == 1).all():
        if seen.zeros > 0.5 and width >= _MANY:
            scaling = "lsi" if width >= _ALIKE else "none"
            return Defaults("binary", scaling, "cosine", "Values are 0 or 1, and mostly 0")
        return Defaults("binary", "none", "euclidean", "Values are 0 or 1")
    if _are_whitened(view, matrix):
        reason = "Columns are principal components that have lost their variances"
        return Defaults("components", "ranked", "euclidean", reason)
    if _are_named_coordinates(view) or seen.are_components():
        return Defaults("components", "none", "euclidean", "Columns are components, in one unit")
    if seen.zeros < _MOSTLY_ZERO and width > 2 and seen.have_unit_rows():
        reason = "Rows have unit length, as embeddings do"
        return Defaults("embedding", "none", "cosine", reason, False)
    is_nameless = len({re.sub(r"\d+", "", name) for name in view.columns or ()} - {"V", "X"}) == 0
    is_nameless |= all(re.fullmatch(r"[A-Za-z]?_?\d+", name) for name in view.columns or ())
    # Networks have layers of such widths, and hardly anything else has.
    if is_nameless and width > WIDE and width % 128 == 0 and not seen.whole and seen.zeros < 0.2:
        reason = f"Its {width:,} columns have no names, as in an embedding"
        return Defaults("embedding", "none", "cosine", reason, False)
    if values.min() > 0 and width > 2 and (found := _amounts(seen, width)):
        return found
    if width >= _MANY and seen.zeros > _NEARLY_ALL:
        return Defaults("continuous", "none", "cosine", "Values are continuous, and mostly 0")
    if is_nameless and width > 1 and seen.are_centred_alike():
        reason = "Columns have no names, lie around 0 and have like spreads, as coordinates do"
        return Defaults("continuous", "none", "euclidean", reason)
    if width < _ALIKE or _unevenness(seen.spreads) > _UNEVEN_SPREADS:
        return Defaults("continuous", "zscore", "euclidean", "Columns may differ in their units")
    return Defaults("continuous", "pareto", "euclidean", "Values are many measurements of one kind")


def _of_descriptor(own: Descriptor) -> Defaults:
    data_type, reason = "continuous", "Descriptors keep their scale"
    if own.model:
        data_type, reason = "embedding", "Values come from a pretrained model"
    elif own.medium == "texts":
        data_type, reason = "counts", "Values are counts of terms"
    return Defaults(data_type, own.scaling, own.compared_by, reason, False)


def _amounts(seen: "_Evidence", width: int) -> Defaults | None:
    """Of values that are zero or more."""
    values, largest = seen.values, seen.values.max()
    # Rare counts may stop at 2 or 3, where half the largest says nothing.
    has_tail = np.mean(values > max(largest / 2, 2 * seen.whole)) < _COUNTS_IN_UPPER_HALF
    is_sparse = seen.zeros > _MOSTLY_ZERO
    is_bounded = np.mean(seen.table.max(axis=0) > 0.75 * largest) > 0.5 and not has_tail
    if seen.whole and (is_bounded or (largest <= 2 and not is_sparse)):
        reason = "Values are levels on one bounded scale, such as pixels or ratings"
        return Defaults("continuous", "none", "euclidean", reason) if width >= _MANY else None
    are_shares = seen.totals.std() < _SAME_TOTAL * seen.totals.mean()
    if is_sparse and width >= (_MANY if seen.whole or seen.zeros > _NEARLY_ALL else _ALIKE):
        if not (seen.whole or are_shares or _skewness(values) > _LEANING):
            return Defaults("continuous", "none", "cosine", "Values are mostly 0, and have no tail")
        kind = "counts" if seen.whole else "shares" if are_shares else "intensities"
        return Defaults(kind, "lsi", "cosine", f"Values are {kind}, and mostly 0")
    is_uneven = _unevenness(seen.table.mean(axis=0)) > _UNEVEN_MEANS
    if are_shares and is_uneven:
        return Defaults("shares", "clr", "euclidean", "Rows are shares of a whole")
    skewness = np.median(_skewness(seen.table))
    if seen.whole and (skewness > _SKEWED or (has_tail and width >= _MANY)):
        return Defaults("counts", "clr", "euclidean", "Values are counts")
    if width >= _MANY and not are_shares and seen.follow_loading():
        return Defaults("intensities", "clr", "euclidean", "Values span decades, and rise together")
    if skewness > _SKEWED and not are_shares and (is_uneven or width < _ALIKE):
        scaling = "clr" if width >= WIDE else "logzscore"
        return Defaults("intensities", scaling, "euclidean", "Values have a long tail, and no log")
    return None


class _Evidence:
    def __init__(self, matrix: Matrix) -> None:
        values = stored_values(matrix)
        n_cells = matrix.shape[0] * matrix.shape[1] - np.count_nonzero(np.isnan(values))
        self.values = values = values[np.abs(values) > 0]
        self.zeros = 1 - len(values) / max(n_cells, 1)
        self.whole = bool((values == np.floor(values)).all())
        # Squares of values as they stand could overflow or vanish.
        unit = float(np.abs(values).max(initial=0)) or 1
        self._matrix = matrix
        self.totals = (
            matrix.sum(axis=1) if sparse.issparse(matrix) else np.nansum(matrix, 1)
        ) / unit
        table = dense(matrix[:, :: -(-matrix.shape[1] // _MAX_INSPECTED)]).astype(float)
        gaps, self._known = np.isnan(table), table
        table = np.where(gaps, np.nansum(table, 0) / np.maximum((~gaps).sum(axis=0), 1), table)
        varies = np.ptp(table, axis=0) > 1e-12 * np.abs(table).max(axis=0)
        self.table = table[:, varies] if varies.any() else table
        self._small = self.table / unit
        self.spreads = self._small.std(axis=0)

    def have_unit_rows(self) -> bool:
        with np.errstate(over="ignore"):
            lengths = np.sqrt((self._matrix * self._matrix).sum(axis=1))
        return bool((np.abs(lengths[lengths > 0] - 1) < 0.01).all() and (lengths > 0).any())

    def are_components(self) -> bool:
        """Their spreads fall from each to the next, and they are uncorrelated."""
        n, width = self.table.shape
        # Genes are often sorted by their variance too, but there are more of them than samples.
        if not 5 <= width <= n or self.whole or not self.spreads.all() or self.values.min() > 0:
            return False
        correlations = np.abs(np.corrcoef(self._small[:, :30].T))
        correlations = correlations[np.triu_indices_from(correlations, 1)]
        is_falling = np.mean(np.diff(self.spreads) < 0) > 0.8
        # In a subset of the samples, late components of like spread swap places.
        falls = (self.spreads[:, None] > self.spreads)[np.triu_indices(width, 1)]
        is_falling |= width >= 10 and falls.mean() > 0.9
        return bool(is_falling and np.quantile(correlations, 0.9) < 0.05 + 2 * n**-0.5)

    def follow_loading(self) -> bool:
        """Whether each sample has a factor of its own, which multiplies most columns alike."""
        if _unevenness(self.table.mean(axis=0)) < _DECADE or self.zeros > 0.5:
            return False
        logs = np.ma.log(self._known)
        logs -= logs.mean(axis=0)
        loading = np.ma.median(logs, axis=1)[:, None] + 0 * logs
        slopes = ((logs * loading).sum(axis=0) / (loading**2).sum(axis=0)).compressed()
        return len(slopes) > 0 and bool(np.mean(np.abs(slopes - 1) < 0.5) > 0.7)

    def are_centred_alike(self) -> bool:
        spreads = self.spreads
        is_centred = np.mean((self.table.min(axis=0) < 0) & (self.table.max(axis=0) > 0)) > 0.9
        return bool(is_centred and spreads.max() < 4 * np.median(spreads))


def _are_whitened(view: FeatureView, matrix: Matrix) -> bool:
    """Eigenvectors, as PLINK writes them: named PC1, PC2, ..., or orthonormal."""
    n, width = matrix.shape
    if sparse.issparse(matrix) or not 3 < width <= min(n, WIDE) or not np.abs(matrix).max() < 1e6:
        return False
    if all(re.fullmatch(r"(pca?|ev)[\W_]?\d+", name, re.I) for name in view.columns or ["?"]):
        return bool((spreads := matrix.std(axis=0)).max() < 1.1 * spreads.min())
    return bool(np.abs(matrix.T @ matrix - np.eye(width)).max() < 0.01)


def _are_named_coordinates(view: FeatureView) -> bool:
    """By the names of its columns, or by its key in AnnData's `obsm`."""
    if view.columns and all(map(_COORDINATE.fullmatch, view.columns)):
        return True
    return (view.origin.key or "").rpartition("/")[2].startswith("X_")


def _skewness(values: np.ndarray) -> np.ndarray:
    centred = values / np.abs(values).max(axis=0).clip(np.finfo(values.dtype).tiny)
    centred = centred - centred.mean(axis=0, dtype=float)
    squares = centred * centred
    return (squares * centred).mean(axis=0) / (squares.mean(axis=0) ** 1.5).clip(1e-300)


def _unevenness(sizes: np.ndarray) -> float:
    low, high = np.quantile(sizes, [0.1, 0.9])
    return high / low if low > 0 else np.inf
