"""Compare two partitions of the same samples, without the slow import of scikit-learn."""

from typing import Any

import numpy as np


def contingency(first: Any, second: Any, sizes: Any = 1) -> np.ndarray:
    """The number of samples in each group of the first and each of the second.

    An entry may stand for several samples.
    """
    rows, columns = (np.unique(groups, return_inverse=True)[1] for groups in (first, second))
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(counts, (rows, columns), sizes)
    return counts


def adjusted_rand_index(counts: np.ndarray) -> float:
    parts = counts, counts.sum(0), counts.sum(1), counts.sum()
    both, first, second, pairs = (np.sum(part * (part - 1)) for part in parts)
    if both == first == second:
        return 1.0
    chance = first * second / pairs
    return float((both - chance) / ((first + second) / 2 - chance))


def by_size(groups: np.ndarray) -> np.ndarray:
    """The groups renumbered from 0, the largest first."""
    _, first, numbers, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort((first, -sizes)))[numbers]
