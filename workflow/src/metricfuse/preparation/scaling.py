"""The scalings. Each transforms rows on their own, then shifts and weighs each feature."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix, count_where, dense, stored_values
from metricfuse.distances.cosine import unit_rows

NEED_NON_NEGATIVE = ("tfidf", "log", "lsi", "clr", "logzscore")
KEEP_ZEROS = ("none", "tfidf", "lsi")

_COUNTS_PER_ROW = 10_000
# A logarithm sets in at this quantile of the values above 0, which for sparse counts is 1.
_SMALL = 0.1
_MAX_QUANTILED = 2**21
# In standard deviations. One odd column must not decide a distance among mixed ones.
_GOWER_LIMIT = 3
_MAX_SPREAD = 2000  # rows, which are in random order
_MIN_CENSORED = 8  # features with gaps


@dataclass(frozen=True, eq=False)
class Scaling:
    name: str
    offsets: np.ndarray
    weights: np.ndarray
    units: np.ndarray = field(default_factory=lambda: np.ones(1))  # u in log(1 + x / u)
    means: np.ndarray | None = None  # of the scaled features; they stand in for gaps

    @classmethod
    def fit(cls, matrix: Matrix, name: str, sizes: np.ndarray | None = None) -> Self:
        """`sizes` joins runs of so many columns into one variable, as those of one category."""
        n, width = matrix.shape
        found = cls(name, np.zeros(width), np.ones(width), _units(matrix, name))
        if name in KEEP_ZEROS:
            if name != "none":
                occurrences = np.asarray((matrix > 0).sum(axis=0))
                found = replace(found, weights=np.log((1 + n) / (1 + occurrences)) + 1)
            return replace(found, means=_means(found.apply(matrix)))
        offsets, spreads = _moments(found._transformed(matrix))
        if sizes is not None:
            spreads = np.repeat(np.hypot.reduceat(spreads, np.cumsum(sizes) - sizes), sizes)
        if name == "pareto":
            spreads = np.sqrt(spreads) * np.sqrt(spreads.max())
        if name == "ranked":
            spreads = spreads * np.sqrt(np.arange(1, width + 1))
        spreads = np.sign(spreads) if name == "clr" else spreads
        weights = np.divide(1, spreads, out=np.zeros(width), where=spreads > 0)
        return replace(found, offsets=offsets, weights=weights, means=np.zeros(width))

    def apply(self, matrix: Matrix) -> Matrix:
        """Gaps stay gaps."""
        if self.name == "none":
            return matrix
        matrix = self._transformed(matrix)
        if sparse.issparse(matrix):
            matrix = _with_values(matrix, matrix.data * self.weights[matrix.indices])
        else:
            matrix = (matrix - self.offsets) * self.weights
        if self.name == "lsi":
            return unit_rows(_zero_for_gaps(matrix))[0]
        if self.name == "clr" and (gaps := np.isnan(matrix)).any():
            # The features that are known need not be of average size.
            known = np.maximum((~gaps).sum(axis=1, keepdims=True), 1)
            return matrix - np.nansum(matrix, axis=1, keepdims=True) / known
        return matrix.clip(-_GOWER_LIMIT, _GOWER_LIMIT) if self.name == "gower" else matrix

    def filled(self, scaled: Matrix) -> Matrix:
        return scaled if self.means is None else filled(scaled, self.means)

    def _transformed(self, matrix: Matrix) -> Matrix:
        if self.name in KEEP_ZEROS and sparse.issparse(matrix):
            return _with_values(matrix, np.log1p(matrix.data / self.units))
        matrix = dense(matrix)
        if self.name in ("log", "clr"):
            matrix = _shares(matrix) * (_COUNTS_PER_ROW if self.name == "log" else 1)
        if self.name in NEED_NON_NEGATIVE:
            matrix = np.log1p(matrix / self.units)
        return matrix - _means(matrix.T)[:, None] if self.name == "clr" else matrix


def filled(matrix: Matrix, fill: np.ndarray) -> Matrix:
    if not (gaps := np.isnan(stored_values(matrix))).any():
        return matrix
    if not sparse.issparse(matrix):
        return np.where(gaps, fill, matrix)
    return _with_values(matrix, np.where(gaps, fill[matrix.indices], matrix.data))


def medians(matrix: Matrix) -> np.ndarray:
    """The lower median, which keeps counts whole. A feature with no value at all gets 0."""
    n, width = matrix.shape
    found, places = np.zeros(width), np.arange(width)
    if sparse.issparse(matrix):
        places = places[2 * np.bincount(matrix.indices, minlength=width) >= n]
        matrix = matrix[:, places].toarray()
    middles = (np.count_nonzero(~np.isnan(matrix), axis=0) - 1) // 2
    found[places] = np.nan_to_num(np.sort(matrix, axis=0)[middles, np.arange(len(places))])
    return found


def low_values(matrix: np.ndarray) -> np.ndarray:
    """For each feature, a standard deviation below its least value, but half of that at most.

    The first bound suits logarithms, and the second raw amounts.
    """
    known = np.where(np.isinf(matrix), np.nan, matrix) if count_where(matrix, np.isinf) else matrix
    least = np.nan_to_num(np.fmin.reduce(known)).astype(float)
    spreads = _moments(known[:_MAX_SPREAD])[1]
    spreads = np.where(spreads > 0, spreads, np.median(spreads))
    return np.maximum(least - spreads, np.where(least < 0, -np.inf, least / 2))


def are_censored(matrix: np.ndarray) -> bool:
    """Whether gaps lie below a limit of detection: the lower a feature, the more it has."""
    shares = np.isnan(matrix).mean(axis=0)
    shares, means = shares[shares < 1], _means(matrix)[shares < 1]
    if np.count_nonzero(shares) < _MIN_CENSORED or np.ptp(shares) == 0 or np.ptp(means) == 0:
        return False
    ranks = (
        np.sort(x).searchsorted(x) + np.sort(x).searchsorted(x, "right") for x in (shares, means)
    )
    return bool(np.corrcoef(*ranks)[0, 1] < -max(0.3, 3 / len(shares) ** 0.5))


def _units(matrix: Matrix, name: str) -> np.ndarray:
    def small(values: np.ndarray) -> float:
        values = values[values > 0]
        return float(np.quantile(values, _SMALL)) if len(values) else 1.0

    if name == "logzscore":
        return np.array([small(column) for column in dense(matrix).T])
    if name not in ("lsi", "clr"):
        return np.ones(1)
    matrix = matrix[: max(_MAX_QUANTILED // matrix.shape[1], 100)]
    return np.array([small(_shares(dense(matrix)) if name == "clr" else stored_values(matrix))])


def _shares(matrix: np.ndarray) -> np.ndarray:
    totals = np.nansum(matrix, axis=1, keepdims=True)
    return matrix / np.where(totals > 0, totals, 1)


def _means(matrix: Matrix) -> np.ndarray:
    means = matrix.sum(axis=0, dtype=float) / matrix.shape[0]
    if not np.isnan(means).any():
        return means
    known = matrix.shape[0] - (matrix != matrix).sum(axis=0)
    return _zero_for_gaps(matrix).sum(axis=0, dtype=float) / np.maximum(known, 1)


def _moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's mean and standard deviation, over the samples that have it."""
    lowest, highest = (np.nan_to_num(f.reduce(values)).astype(float) for f in (np.fmin, np.fmax))
    # Squares of values as they stand could overflow or vanish.
    size = np.maximum(np.maximum(-lowest, highest), np.finfo(float).tiny)
    values = values / size
    means = _means(values)
    values -= means
    spreads = np.sqrt(_means(np.square(values, out=values))) * size
    # A feature that differs only by rounding is constant, and is given no weight.
    return means * size, np.where(highest - lowest > 1e-14 * size, spreads, 0)


def _zero_for_gaps(matrix: Matrix) -> Matrix:
    return filled(matrix, np.zeros(matrix.shape[1]))


def _with_values(matrix: Matrix, values: np.ndarray) -> Matrix:
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)
