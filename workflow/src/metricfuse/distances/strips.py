"""Split the work on a symmetric distance matrix into strips that can run as separate jobs.

A strip holds some rows, from the diagonal rightwards.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np


def strip_rows(n_samples: int, strip: int, n_strips: int) -> slice:
    """Rows chosen so that all strips hold about as many pairs."""
    start, stop = (round(n_samples * (1 - (1 - s / n_strips) ** 0.5)) for s in (strip, strip + 1))
    return slice(start, stop)


def strip_distances(measure: Callable[..., np.ndarray], features: Any, rows: slice) -> np.ndarray:
    """`measure` compares two sets of samples, or one set with itself."""
    n = features.shape[0]
    if rows.start == rows.stop:
        return np.empty((0, n - rows.start))
    corner = measure(features[rows])
    if rows.stop == n:
        return corner
    return np.hstack([corner, measure(features[rows], features[rows.stop :])])


def merged_strips(strips: Iterable[np.ndarray], n_samples: int) -> np.ndarray:
    distances = np.empty((n_samples, n_samples))
    for strip in strips:
        start = n_samples - strip.shape[1]
        rows = slice(start, start + len(strip))
        distances[rows, start:] = strip
        distances[start:, rows] = strip.T
    return distances
