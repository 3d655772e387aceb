"""Numba kernels for distances that are sums over features.

`power` selects the term: p > 0 for |x - y|^p, or CHI_SQUARED for (x - y)^2 / 2(x + y).
"""

import numpy as np

from metricfuse._core.simd import kernel, prefetch

CHI_SQUARED = 0.0

# A sum this much smaller than its parts has lost too many digits, and is done again directly.
CANCELLATION = 1e-6

_TINY = np.finfo(np.float64).tiny


@kernel(fastmath={"reassoc", "contract"})
def pair_distance(x: np.ndarray, y: np.ndarray, power: float) -> float:
    total = 0.0
    if power == CHI_SQUARED:
        for f in range(len(x)):
            total += (x[f] - y[f]) ** 2 / max(x[f] + y[f], _TINY)
        return total / 2
    if power == 2:
        for f in range(len(x)):
            total += (x[f] - y[f]) ** 2
        return np.sqrt(total)
    if power == 1:
        for f in range(len(x)):
            total += abs(x[f] - y[f])
        return total
    if power == 0.5:
        for f in range(len(x)):
            total += np.sqrt(abs(x[f] - y[f]))
        return total**2
    # Dividing by the largest gap keeps a high power from overflowing.
    largest = _TINY
    for f in range(len(x)):
        largest = max(largest, abs(x[f] - y[f]))
    for f in range(len(x)):
        total += (abs(x[f] - y[f]) / largest) ** power
    return largest * total ** (1 / power)


@kernel
def dense_block(first: np.ndarray, second: np.ndarray, power: float, out: np.ndarray) -> None:
    for j in range(len(second)):
        for i in range(len(first)):
            out[i, j] = pair_distance(first[i], second[j], power)


@kernel
def euclidean_from_products(
    first: np.ndarray,
    second: np.ndarray,
    first_squares: np.ndarray,
    second_squares: np.ndarray,
    products: np.ndarray,
) -> None:
    """Turn inner products into Euclidean distances, in place."""
    for i in range(len(first)):
        for j in range(len(second)):
            parts = first_squares[i] + second_squares[j]
            square = parts - 2 * products[i, j]
            if square > CANCELLATION * parts:
                products[i, j] = np.sqrt(square)
            else:
                products[i, j] = pair_distance(first[i], second[j], 2.0)


@kernel
def symmetric_rows(upper: np.ndarray, row_stops: np.ndarray, start: int, out: np.ndarray) -> None:
    """Rows of a symmetric matrix, from `start` on, given the end of each row in `upper`.

    `upper` must hold every row from the diagonal on, at least.
    """
    n_rows, n = out.shape
    for j in range(start + n_rows):
        first = row_stops[j] - n + start
        ahead = row_stops[min(j + 8, n - 1)] - n + start
        for i in range(0, n_rows + 1, 8):
            prefetch(upper, ahead + i)
        for i in range(max(j - start, 0), n_rows):
            out[np.uintp(i), j] = upper[np.uintp(first + i)]
    for i in range(n_rows):
        row, first = out[i], row_stops[start + i] - n
        for j in range(start + i, n):
            row[np.uintp(j)] = upper[np.uintp(first + j)]


# A sparse matrix reaches a kernel as (indptr, sorted indices, data).
Compressed = tuple[np.ndarray, np.ndarray, np.ndarray]


@kernel
def _merged_distance(first: Compressed, i: int, second: Compressed, j: int, power: float) -> float:
    """The distance between two sparse rows, over the union of their features."""
    a, a_stop, b, b_stop = first[0][i], first[0][i + 1], second[0][j], second[0][j + 1]
    x, y = np.zeros(a_stop - a + b_stop - b), np.zeros(a_stop - a + b_stop - b)
    size = 0
    while a < a_stop or b < b_stop:
        take_first = b == b_stop or (a < a_stop and first[1][a] <= second[1][b])
        take_second = a == a_stop or (b < b_stop and second[1][b] <= first[1][a])
        if take_first:
            x[size] = first[2][a]
            a += 1
        if take_second:
            y[size] = second[2][b]
            b += 1
        size += 1
    return pair_distance(x[:size], y[:size], power)


@kernel
def _add_overlap(
    x: float, values: np.ndarray, samples: np.ndarray, power: float, overlap: np.ndarray
) -> None:
    """Add what a shared feature takes off the sum of the two rows' distances from zero."""
    if power == CHI_SQUARED:
        for k in range(len(values)):
            overlap[np.uintp(samples[k])] += 2 * x * values[k] / (x + values[k])
    elif power == 2:
        for k in range(len(values)):
            overlap[np.uintp(samples[k])] += 2 * x * values[k]
    elif power == 1:
        for k in range(len(values)):
            overlap[np.uintp(samples[k])] += abs(x) + abs(values[k]) - abs(x - values[k])
    else:
        for k in range(len(values)):
            y = values[k]
            overlap[np.uintp(samples[k])] += abs(x) ** power + abs(y) ** power - abs(x - y) ** power


@kernel
def sparse_block(
    first: Compressed,
    second: Compressed,
    second_by_feature: Compressed,
    first_sums: np.ndarray,
    second_sums: np.ndarray,
    power: float,
    first_row: int,
    first_column: int,
    out: np.ndarray,
) -> None:
    """Fill `out`, whose corner is the pair (first_row, first_column), from an inverted index.

    Only features that two rows share are visited; `*_sums` account for all the others.
    """
    starts, samples, values = second_by_feature
    overlap = np.empty(len(second_sums))
    for i in range(first_row, first_row + len(out)):
        overlap[:] = 0
        for entry in range(first[0][i], first[0][i + 1]):
            feature = first[1][entry]
            start, stop = starts[feature], starts[feature + 1]
            start += np.searchsorted(samples[start:stop], first_column)
            _add_overlap(first[2][entry], values[start:stop], samples[start:stop], power, overlap)
        for j in range(first_column, len(second_sums)):
            parts = first_sums[i] + second_sums[j]
            total = parts - overlap[j]
            if total > CANCELLATION * parts:
                distance = total if power == CHI_SQUARED else total ** (1 / power)
            else:
                distance = _merged_distance(first, i, second, j, power)
            out[i - first_row, j - first_column] = distance
