"""Log-polar histograms that describe a contour as seen from each of its points."""

from collections.abc import Sequence

import numpy as np

from metricfuse.features.contour import contour_points
from metricfuse.features.inner_paths import inner_paths

_ANGLE_BINS = 12
# Edges between distance bins, in units of the shape's mean distance. The end bins are open.
_EUCLIDEAN_EDGES = np.geomspace(0.3, 1.5, 4)
_INNER_EDGES = np.geomspace(1 / 8, 2, 7)


def shape_context(images: Sequence[np.ndarray], *, n_points: int = 100) -> np.ndarray:
    """Describe each silhouette by shape contexts (Belongie, Malik and Puzicha, 2002).

    Parameters
    ----------
    images, n_points
        As for `contour_points`.

    Returns
    -------
    float32 array of shape (n_images, n_points, 5, 12)
        For each contour point, the share of the other points in each bin of distance and
        direction. Angle bin 0 is centred on the inward normal. Compare with `contour_distances`.
    """
    contours = contour_points(images, n_points=n_points).astype(np.float64)
    contexts = np.empty((*contours.shape[:2], len(_EUCLIDEAN_EDGES) + 1, _ANGLE_BINS), np.float32)
    for context, contour in zip(contexts, contours, strict=True):
        chords = _chords(contour)
        context[:] = _histograms(np.abs(chords), np.angle(chords), _EUCLIDEAN_EDGES)
    return contexts


def inner_distance_shape_context(
    images: Sequence[np.ndarray], *, n_points: int = 100
) -> np.ndarray:
    """Describe each silhouette by inner-distance shape contexts (Ling and Jacobs, 2007).

    Distance and direction are those of the shortest path inside the shape, so they change little
    when a limb bends.

    Parameters
    ----------
    images, n_points
        As for `contour_points`.

    Returns
    -------
    float32 array of shape (n_images, n_points, 8, 12)
        Laid out as for `shape_context`. Compare with `contour_distances`.
    """
    contours = contour_points(images, n_points=n_points).astype(np.float64)
    contexts = np.empty((*contours.shape[:2], len(_INNER_EDGES) + 1, _ANGLE_BINS), np.float32)
    for context, contour in zip(contexts, contours, strict=True):
        lengths, first_stops = inner_paths(contour)
        first_legs = np.take_along_axis(_chords(contour), first_stops, axis=1)
        context[:] = _histograms(lengths, np.angle(first_legs), _INNER_EDGES)
    return contexts


def _chords(contour: np.ndarray) -> np.ndarray:
    """Point j minus point i, as a complex number whose real axis is the inward normal at i."""
    points = contour[:, 0] + 1j * contour[:, 1]
    normals = 1j * np.exp(1j * np.angle(np.roll(points, -1) - np.roll(points, 1)))
    return (points - points[:, None]) / normals[:, None]


def _histograms(lengths: np.ndarray, angles: np.ndarray, edges: np.ndarray) -> np.ndarray:
    n = len(lengths)
    others = ~np.eye(n, dtype=bool)
    rings = np.searchsorted(edges * lengths[others].mean(), lengths)
    # Rounding centres a bin on the tangent; an edge there would split straight sides at random.
    sectors = np.rint(angles * (_ANGLE_BINS / (2 * np.pi))).astype(np.intp) % _ANGLE_BINS
    shape = (n, len(edges) + 1, _ANGLE_BINS)
    bins = np.ravel_multi_index((np.arange(n)[:, None], rings, sectors), shape)
    return np.bincount(bins[others], minlength=np.prod(shape)).reshape(shape) / (n - 1)
