"""Coordinates in the span of the centred data, where every eigenproblem is solved."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

# The Gram matrix resolves variances down to about 1e-16 of the largest; keep well clear of that.
_SMALLEST_RELATIVE_VARIANCE = 1e-12


@dataclass(frozen=True)
class Span:
    """The samples, as `mean + coordinates @ axes`, with the axes by falling variance."""

    mean: np.ndarray
    axes: np.ndarray
    coordinates: np.ndarray


def principal_span(samples: np.ndarray) -> Span:
    """Find the principal axes from the smaller of the two Gram matrices."""
    mean = samples.mean(axis=0)
    centred = samples - mean
    is_wide = centred.shape[1] > centred.shape[0]
    variances, vectors = linalg.eigh(centred @ centred.T if is_wide else centred.T @ centred)
    kept = np.flatnonzero(variances > _SMALLEST_RELATIVE_VARIANCE * variances[-1])[::-1]
    axes = vectors[:, kept].T
    if is_wide:
        axes = axes @ centred / np.sqrt(variances[kept, None])
    return Span(mean, axes, centred @ axes.T)
