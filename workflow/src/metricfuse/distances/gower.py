"""A distance after Gower's: the mean difference over the variables that both samples have."""

import numpy as np

from metricfuse._core.arrays import Matrix, dense
from metricfuse._core.errors import InputError
from metricfuse.distances.registry import BlockFunction

# A variable that either sample lacks counts this much, with the difference of two strangers.
# With 0, a pair that shares one variable could be nearest by luck. With 1, samples that lack the
# same variables would cluster.
_GAP_WEIGHT = 0.2
_STRANGERS = 2


def with_presence(scaled: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The values, and beside them each column's share of its variable. Both are 0 in a gap."""
    return np.hstack([np.nan_to_num(scaled), ~np.isnan(scaled) * shares])


def gower_blocks(x: Matrix, y: Matrix) -> BlockFunction:
    """Of tables from `with_presence`, whose variables have a variance of 1."""
    width = x.shape[1] // 2
    (a, a_shares), (b, b_shares) = (np.hsplit(dense(m), [width]) for m in (x, y))
    if a.shape != a_shares.shape or not 0 <= a_shares.min() <= a_shares.max() <= 1:
        raise InputError("the metric gower needs a table that the scaling gower has prepared")
    n_variables = np.maximum(a_shares.max(axis=0), b_shares.max(axis=0)).sum()
    a_known, b_known = np.sign(a_shares), np.sign(b_shares)
    first, second = np.hstack([a * a, a_known, -2 * a]), np.hstack([b_known, b * b, b])

    def block_of(rows: slice, column: int) -> np.ndarray:
        shared = a_shares[rows] @ b_known[column:].T
        unknown = _GAP_WEIGHT * (n_variables - shared).clip(0)
        squares = first[rows] @ second[column:].T + _STRANGERS * unknown
        # Rounded, so that equal differences stay tied.
        return np.sqrt((squares / (shared + unknown).clip(1e-9)).round(10).clip(0))

    return block_of
