"""Coordinates in the span of the centred data, where every eigenproblem is solved."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from metricfuse._core.sharing import shared

# The Gram matrix resolves variances down to about 1e-16 of the largest; keep well clear of that.
_SMALLEST_RELATIVE_VARIANCE = 1e-12
_TIED_WEIGHTS = 1e-6


@dataclass(frozen=True)
class Span:
    """The samples in a form that depends on neither their order nor their unit.

    `points` equals `(samples[order] - mean) @ axes.T` and has a mean squared length of 1. The
    axes are the principal ones, by falling variance.
    """

    points: np.ndarray
    order: np.ndarray
    mean: np.ndarray
    axes: np.ndarray
    n_distinct: int

    @property
    def rank(self) -> int:
        return len(self.axes)

    def components(self, directions: np.ndarray, count: int) -> np.ndarray:
        """Turn columns of `directions` into rows of feature weights, padded with zeros to `count`.

        The largest weight of each row is positive.
        """
        weights = directions.T @ self.axes
        sizes = np.abs(weights)
        largest = (sizes >= (1 - _TIED_WEIGHTS) * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
        weights *= np.sign(np.take_along_axis(weights, largest[:, None], axis=1))
        return np.pad(weights, ((0, count - len(weights)), (0, 0)))


@shared()
def principal_span(samples: np.ndarray) -> Span:
    """Sort, centre and scale float64 samples, and rotate them onto their principal axes."""
    # Constant features become exact zeros here, which subtracting a rounded mean would not give.
    lowest = samples.min(axis=0)
    shifted = samples - lowest
    extent = shifted.max()
    if extent == 0:
        n_samples, n_features = samples.shape
        no_points, no_axes = np.empty((n_samples, 0)), np.empty((0, n_features))
        return Span(no_points, np.arange(n_samples), lowest, no_axes, n_distinct=1)
    shifted /= extent

    order = _order_by_content(shifted)
    shifted = shifted[order]
    n_distinct = 1 + int((shifted[1:] != shifted[:-1]).any(axis=1).sum())

    centre = shifted.mean(axis=0)
    shifted -= centre
    radius = np.linalg.norm(shifted) / np.sqrt(len(shifted))
    axes = _principal_axes(shifted) / radius
    return Span(shifted @ axes.T, order, lowest + extent * centre, axes / extent, n_distinct)


def _order_by_content(samples: np.ndarray) -> np.ndarray:
    """Sort along a fixed arbitrary line, so that the input order decides no tie and no seed."""
    line = np.random.default_rng(0).standard_normal(samples.shape[1])
    # Unlike BLAS, einsum rounds a row in the same way wherever it stands.
    return np.argsort(np.einsum("ij,j->i", samples, line))


def _principal_axes(centred: np.ndarray) -> np.ndarray:
    """Orthonormal rows, found from the smaller of the two Gram matrices."""
    is_wide = centred.shape[1] > centred.shape[0]
    variances, vectors = linalg.eigh(centred @ centred.T if is_wide else centred.T @ centred)
    kept = np.flatnonzero(variances > _SMALLEST_RELATIVE_VARIANCE * variances[-1])[::-1]
    axes = vectors[:, kept].T
    return axes @ centred / np.sqrt(variances[kept, None]) if is_wide else axes
