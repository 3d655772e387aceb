"""Distances between contours as the cost of explaining each as a warp of the other."""

from typing import NamedTuple

import numpy as np

from metricfuse._core.errors import InputError
from metricfuse._core.parallel import blocks, thread_map
from metricfuse._core.simd import LANES, interleave
from metricfuse.distances.generative_kernels import warp_energies
from metricfuse.distances.registry import MIN_POINTS

# Lengths are in units of a shape's root-mean-square radius.
_BUMPS = 13  # With three affine terms, this makes the multiple of 4 that the kernel needs.
_BUMP_WIDTH = 0.7
# Prior standard deviations of the parts of the warp.
_SHIFT_SPREAD = 10.0
_AFFINE_SPREAD = 0.5
_BUMP_SPREAD = 0.5

_BEND_WEIGHT = 0.3
_SOURCES_PER_TASK = 256


class _Shapes(NamedTuple):
    points: np.ndarray
    bases: np.ndarray
    features: np.ndarray


def generative_distances(
    first: np.ndarray, second: np.ndarray | None = None, *, mirror: bool = True
) -> np.ndarray:
    """The energy of warping one contour onto another, plus that of warping the other back.

    An approximation of the data-driven generative model of Tu and Yuille (2004). Features of the
    points propose correspondences, and EM then alternates soft correspondences with an affine and
    smooth non-rigid warp. The energy is the misfit that remains plus the cost of the warp.

    Parameters
    ----------
    first, second : arrays of shape (n_shapes, n_points, 2)
        Points at equal steps along closed contours, as from `contour_points`. Without `second`,
        `first` is compared with itself and the diagonal is set to zero.
    mirror : bool, default=True
        Also try the mirror image.

    Returns
    -------
    float64 array of shape (len(first), len(second))
    """
    shapes = _prepared(_checked(first, "first"))
    if second is None:
        energies = _energies(shapes, shapes, mirror)
        np.fill_diagonal(energies, 0)
        return energies + energies.T
    others = _prepared(_checked(second, "second"))
    if shapes.points.shape[1] != others.points.shape[1]:
        raise InputError(
            f"first has {shapes.points.shape[1]} points on each contour and second has "
            f"{others.points.shape[1]}; they must have the same number"
        )
    return _energies(shapes, others, mirror) + _energies(others, shapes, mirror).T


def _checked(contours: np.ndarray, name: str) -> np.ndarray:
    contours = np.asarray(contours)
    if (
        contours.ndim != 3
        or contours.shape[1] < MIN_POINTS
        or contours.shape[2] != 2
        or contours.dtype.kind not in "fiu"
    ):
        raise InputError(
            f"{name} must hold numbers in the shape (shapes, at least {MIN_POINTS} points, 2), "
            f"as contour_points returns, not {contours.dtype} of shape {contours.shape}"
        )
    valid = np.isfinite(contours).all(axis=(1, 2)) & (contours != contours[:, :1]).any(axis=(1, 2))
    if not valid.all():
        raise InputError(
            f"the contour at position {valid.argmin()} of {name} is a single point, or has "
            "coordinates that are not finite"
        )
    return contours.astype(np.float64)


def _prepared(contours: np.ndarray) -> _Shapes:
    points = contours - contours.mean(axis=1, keepdims=True)
    points /= np.sqrt(np.square(points).sum(axis=2, keepdims=True).mean(axis=1, keepdims=True))
    # Tangents are compared, so all contours must run the same way round.
    backward = _cross(points, np.roll(points, -1, axis=1)).sum(axis=1) < 0
    points[backward] = np.roll(points[backward, ::-1], 1, axis=1)
    parts = points, _warp_bases(points), _point_features(points)
    return _Shapes(*(np.ascontiguousarray(part, np.float32) for part in parts))


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def _point_features(points: np.ndarray) -> np.ndarray:
    """Each point's radius, and the bend and span of the contour around it at three scales.

    None changes when the shape is turned or mirrored.
    """
    features = [np.linalg.norm(points, axis=2)]
    for parts in (16, 8, 4):
        steps = points.shape[1] // parts
        behind, ahead = (np.roll(points, shift, axis=1) - points for shift in (steps, -steps))
        arms = np.linalg.norm(behind, axis=2) * np.linalg.norm(ahead, axis=2)
        features.append(_BEND_WEIGHT * _cross(behind, ahead) / (arms + 1e-9))
        features.append(np.linalg.norm(ahead - behind, axis=2))
    stacked = np.stack(features, axis=2)
    return stacked - stacked.mean(axis=1, keepdims=True)


def _warp_bases(points: np.ndarray) -> np.ndarray:
    """Displacement fields at the points, scaled so that their weights are standard normal.

    The non-rigid ones are a low-rank (Nystrom) form of a Gaussian process over the plane.
    """
    centres = points[:, np.rint(np.arange(_BUMPS) * points.shape[1] / _BUMPS).astype(np.intp)]

    def bumps_at(places: np.ndarray) -> np.ndarray:
        squares = np.square(centres[:, :, None] - places[:, None]).sum(axis=3)
        return np.exp(-squares / (2 * _BUMP_WIDTH**2))

    # The ridge covers centres that coincide, as on the two sides of a thin stroke.
    factor = np.linalg.cholesky(bumps_at(centres) + 1e-3 * np.eye(_BUMPS))
    smooth = np.linalg.solve(factor, bumps_at(points)).transpose(0, 2, 1)
    shift = np.full_like(points[..., :1], _SHIFT_SPREAD)
    return np.concatenate([shift, _AFFINE_SPREAD * points, _BUMP_SPREAD * smooth], axis=2)


def _energies(sources: _Shapes, targets: _Shapes, mirror: bool) -> np.ndarray:
    energies = np.empty((len(sources.points), len(targets.points)))

    def explain(task: tuple[slice, slice]) -> None:
        band, group = task
        energies[band, group] = warp_energies(
            *(part[band] for part in sources),
            interleave(targets.points[group]),
            interleave(targets.features[group]),
            bool(mirror),
        )[:, : group.stop - group.start]

    bands, groups = blocks(len(energies), _SOURCES_PER_TASK), blocks(len(targets.points), LANES)
    thread_map(explain, [(band, group) for group in groups for band in bands])
    return energies
