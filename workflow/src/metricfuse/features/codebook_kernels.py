"""The Numba kernel that picks nearest words."""

import numpy as np

from metricfuse._core.simd import kernel


@kernel
def nearest_from_products(products: np.ndarray, half_squares: np.ndarray, out: np.ndarray) -> None:
    """For each row, the words with the least |w|^2 / 2 - x.w, in order; ties go to the first."""
    last = out.shape[1] - 1
    costs = np.empty(last + 1, np.float32)
    for i in range(len(products)):
        row, nearest = products[i], out[i]
        costs[:] = np.inf
        nearest[:] = 0
        limit = costs[last]
        for word in range(len(row)):
            cost = half_squares[word] - row[word]
            if cost < limit:
                slot = last
                while slot > 0 and costs[slot - 1] > cost:
                    costs[slot], nearest[slot] = costs[slot - 1], nearest[slot - 1]
                    slot -= 1
                costs[slot], nearest[slot] = cost, word
                limit = costs[last]
