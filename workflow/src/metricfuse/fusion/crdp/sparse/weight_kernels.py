"""Numba kernels that keep the best entries of each row of W, in order, after the diagonal."""

import numpy as np

from metricfuse._core.simd import kernel

_TINY = np.finfo(np.float64).tiny


@kernel
def _insert(columns: np.ndarray, keys: np.ndarray, row: int, column: int, key: float) -> None:
    """Put a key that is smaller than the row's last in its place."""
    slot = keys.shape[1] - 1
    while slot > 1 and keys[row, slot - 1] > key:
        columns[row, slot], keys[row, slot] = columns[row, slot - 1], keys[row, slot - 1]
        slot -= 1
    columns[row, slot], keys[row, slot] = column, key


@kernel
def offer_listed(
    lists: np.ndarray,
    distances: np.ndarray,
    scales: np.ndarray,
    columns: np.ndarray,
    ratios: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Keep the smallest ratios d_ij / (m_i + m_j) among the samples that each row lists."""
    for i in range(start, stop):
        for rank, j in enumerate(lists[i]):
            ratio = np.float32(distances[i, rank] / max(scales[i] + scales[j], _TINY))
            if j >= 0 and ratio < ratios[i, -1]:
                _insert(columns, ratios, i, j, ratio)


@kernel
def offer_listing(
    lists: np.ndarray,
    distances: np.ndarray,
    scales: np.ndarray,
    columns: np.ndarray,
    ratios: np.ndarray,
    n_neighbors: int,
) -> None:
    """Then let the samples that list a row's own compete for its first `n_neighbors` places.

    An outlier has a wide scale, and so a small ratio, but is in few lists.
    """
    limits = ratios[:, n_neighbors - 1].copy()
    for i in range(len(lists)):
        for rank, j in enumerate(lists[i]):
            ratio = np.float32(distances[i, rank] / max(scales[i] + scales[j], _TINY))
            if j < 0 or ratio >= limits[j]:
                continue
            repeats = 0
            for slot in range(columns.shape[1]):
                repeats += columns[j, slot] == i
            if repeats == 0:
                _insert(columns, ratios, j, i, ratio)
                limits[j] = ratios[j, n_neighbors - 1]


@kernel
def borrow(
    columns: np.ndarray,
    values: np.ndarray,
    present: np.ndarray,
    units: np.ndarray,
    view: int,
    out_columns: np.ndarray,
    out_values: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """A view's best entries, where a pair that it lacks has its mean in the views that hold it.

    A pair beyond the end of a view's list counts as zero there.
    The first axis of `columns` and `values` is the view; `present` has a row for each sample.
    """
    n_views, n, width = columns.shape
    sums = np.zeros(n)
    is_seen, seen = np.zeros(n, np.bool_), np.empty(n_views * width, np.int32)
    for i in range(start, stop):
        count = 0
        for other in range(n_views):
            for slot in range(1, width):
                j = columns[other, i, slot]
                if j < 0 or (other != view and present[i, view] and present[j, view]):
                    continue
                sums[j] += values[other, i, slot] / units[other]
                if not is_seen[j]:
                    is_seen[j], seen[count] = True, j
                    count += 1
        for j in seen[:count]:
            weight = sums[j] * units[view]
            if not (present[i, view] and present[j, view]):
                holders = 0
                for other in range(n_views):
                    holders += present[i, other] and present[j, other]
                weight = min(weight / holders, 1)
            sums[j], is_seen[j] = 0, False
            if out_values.shape[1] > 1 and -weight < out_values[i, -1]:
                _insert(out_columns, out_values, i, j, -weight)
        # Weights went in negated, as the smallest keys are kept.
        for slot in range(1, out_values.shape[1]):
            out_values[i, slot] = abs(out_values[i, slot])
        if present[i, view]:
            out_values[i, 0] = values[view, i, 0]
