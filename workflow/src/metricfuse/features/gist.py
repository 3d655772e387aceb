"""GIST: the coarse layout of oriented texture in a scene (Oliva and Torralba, 2001)."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
from scipy import fft

from metricfuse._core.errors import InputError
from metricfuse._core.parameters import require_integer
from metricfuse.features.grey import describe_each

_SIDE = 128
# Mirrored margins keep the Fourier transform from joining opposite edges.
_MARGIN = 16
_ORIENTATIONS = 8
# In cycles a pixel.
_PEAK_FREQUENCIES = 0.3 / 1.85 ** np.arange(4)
# The blur that passes 4 cycles an image at half strength.
_LIGHTING_BLUR = _SIDE * np.sqrt(np.log(2) / 2) / (4 * np.pi)
# Added to the local contrast before dividing by it, so that noise in plain areas stays faint.
_CONTRAST_FLOOR = 0.2


def gist(images: Sequence[np.ndarray], *, grid: int = 4) -> np.ndarray:
    """Gabor energy at 4 scales and 8 orientations, averaged in each of `grid` x `grid` cells.

    Images are 2-D uint8 arrays of any size. The float32 result has 32 * grid**2 columns, ordered
    by scale (finest first), orientation, row and column.
    """
    require_integer("grid", grid, 1)
    if grid > _SIDE:
        raise InputError(f"grid can be at most {_SIDE}, got {grid}")
    cell_of_pixel = np.arange(_SIDE) * grid // _SIDE
    starts, sizes = np.searchsorted(cell_of_pixel, range(grid)), np.bincount(cell_of_pixel)

    def describe(image: np.ndarray) -> np.ndarray:
        if image.dtype != np.uint8:
            raise InputError(f"expected a uint8 image, got {image.dtype}")
        square = cv2.resize(image, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
        spectrum = fft.fft2(np.pad(_evenly_lit(square), _MARGIN, "symmetric"))
        responses = fft.ifft2(spectrum * _gabor_bank(), overwrite_x=True)
        energy = np.abs(responses[:, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN])
        sums = np.add.reduceat(np.add.reduceat(energy, starts, axis=2), starts, axis=1)
        return (sums / np.outer(sizes, sizes)).ravel()

    return describe_each(images, describe)


def _evenly_lit(image: np.ndarray) -> np.ndarray:
    """Log intensity, less its local mean, over its local contrast."""
    logs = np.log1p(image, dtype=np.float32)
    detail = logs - cv2.GaussianBlur(logs, (0, 0), _LIGHTING_BLUR)
    return detail / (_CONTRAST_FLOOR + np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), _LIGHTING_BLUR)))


@cache
def _gabor_bank() -> np.ndarray:
    """One-sided transfer functions, Gaussian in frequency and in angle."""
    frequencies = fft.fftfreq(_SIDE + 2 * _MARGIN)
    plane = frequencies + 1j * frequencies[:, None]
    directions = np.exp(1j * np.pi * np.arange(_ORIENTATIONS) / _ORIENTATIONS)
    radial = np.exp(-3.5 * (np.abs(plane) / _PEAK_FREQUENCIES[:, None, None] - 1) ** 2)
    angular = np.exp(-2 * np.pi * np.angle(plane / directions[:, None, None]) ** 2)
    bank = (radial[:, None] * angular).reshape(-1, *plane.shape).astype(np.float32)
    bank[:, 0, 0] = 0  # Zero frequency has no direction.
    return bank
