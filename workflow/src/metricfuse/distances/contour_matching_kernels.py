"""Kernels that align one contour with 16 others at once, one in each lane.

For histograms that sum to 1, half of sum((a - b)^2 / (a + b)) is 1 - 2 sum(1 / (1/a + 1/b)).
Only bins that `a` occupies add to that sum, and four of its terms can share one division.
"""

import numpy as np

from metricfuse._core.simd import LANES, kernel, load, maximum, multiply_add, splat, store

# Stands for the reciprocal of an empty bin. A product of four must still fit in a float32.
EMPTY = 1e8
_TERMS = 4


@kernel
def alignment_gains(
    rows: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    match_reward: float,
    scratch: np.ndarray,
) -> np.ndarray:
    """The largest sum of (match_reward - chi-squared) over matches that keep the points' order.

    `rows` is (contours, points, bins) and `columns` is (bins, points, LANES), both reciprocals
    of histograms. The columns are tried from each of `starts`. `scratch` holds
    (len(starts) + 4) * points vectors. Returns (contours, LANES).
    """
    n = columns.shape[1]
    gains, tables = scratch[: 4 * n * LANES].reshape(2, -1), scratch[4 * n * LANES :]
    occupied = np.empty(columns.shape[0] + _TERMS, np.intp)
    values = np.empty(columns.shape[0] + _TERMS, np.float32)
    best = np.zeros((len(rows), LANES), np.float32)
    for contour in range(len(rows)):
        tables[:] = 0
        for point in range(n):
            count = _list_occupied(rows[contour, point], occupied, values)
            _match_gains(occupied[:count], values, columns, match_reward, gains[point % 2])
            if point % 2:
                _advance(tables, gains[0], gains[1], starts)
        if n % 2:
            gains[1] = 0
            _advance(tables, gains[0], gains[1], starts)
        for table in range(len(starts)):
            total = load(tables, ((table + 1) * n - 1) * LANES)
            store(best, contour * LANES, maximum(total, load(best, contour * LANES)))
    return best


@kernel
def _list_occupied(reciprocals: np.ndarray, occupied: np.ndarray, values: np.ndarray) -> int:
    count = 0
    for index, value in enumerate(reciprocals):
        occupied[count], values[count] = index, value
        count += value < EMPTY
    while count % _TERMS:
        occupied[count], values[count] = occupied[count - 1], EMPTY
        count += 1
    return count


@kernel
def _match_gains(
    occupied: np.ndarray,
    values: np.ndarray,
    columns: np.ndarray,
    match_reward: float,
    gains: np.ndarray,
) -> None:
    """Write the gains of one point against each column, twice over so that any start can wrap."""
    size = columns.shape[1] * LANES
    for at in range(0, size, LANES):
        store(gains, at, splat(0))
    for k in range(0, len(occupied), _TERMS):
        a0, bin0 = splat(values[k]), occupied[k] * size
        a1, bin1 = splat(values[k + 1]), occupied[k + 1] * size
        a2, bin2 = splat(values[k + 2]), occupied[k + 2] * size
        a3, bin3 = splat(values[k + 3]), occupied[k + 3] * size
        for at in range(0, size, LANES):
            x0, x1 = a0 + load(columns, bin0 + at), a1 + load(columns, bin1 + at)
            x2, x3 = a2 + load(columns, bin2 + at), a3 + load(columns, bin3 + at)
            low, high = x0 * x1, x2 * x3
            terms = multiply_add(x0 + x1, high, (x2 + x3) * low) / (low * high)
            store(gains, at, load(gains, at) + terms)
    for at in range(0, size, LANES):
        gain = multiply_add(splat(2), load(gains, at), splat(match_reward - 1))
        store(gains, at, gain)
        store(gains, size + at, gain)


@kernel
def _advance(
    tables: np.ndarray, upper_gains: np.ndarray, lower_gains: np.ndarray, starts: np.ndarray
) -> None:
    """Move each start's dynamic programme down two rows, which halves the traffic to `tables`."""
    size = len(tables) // len(starts)
    for table in range(len(starts)):
        row, shift = table * size, starts[table] * LANES
        diagonal = upper = lower = splat(0)
        for at in range(0, size, LANES):
            above = load(tables, row + at)
            upper_match = diagonal + load(upper_gains, shift + at)
            lower_match = upper + load(lower_gains, shift + at)
            upper = maximum(maximum(upper_match, above), upper)
            lower = maximum(maximum(lower_match, upper), lower)
            store(tables, row + at, lower)
            diagonal = above
