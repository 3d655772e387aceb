"""Local binary patterns (Ojala, Pietikäinen and Mäenpää, 2002)."""

from collections.abc import Sequence

import cv2
import numpy as np
from skimage.feature import local_binary_pattern

from metricfuse._core.errors import InputError
from metricfuse._core.parameters import require_integer, require_positive
from metricfuse.features.grey import describe_each

_POINTS = 8
_PATTERNS = 59  # 58 uniform ones, and one bin for all the others


def lbp(
    images: Sequence[np.ndarray],
    *,
    rows: int = 3,
    columns: int = 3,
    radius: int = 1,
    smoothing: float = 0,
    sqrt: bool = False,
) -> np.ndarray:
    """A histogram of uniform patterns, summing to 1, for each cell of a grid.

    A pattern compares a pixel with 8 points on a circle of `radius` pixels, after a Gaussian blur
    of `smoothing` pixels. `sqrt` takes the root of each bin, so that the commonest patterns do
    not decide an Lp distance alone.
    """
    for name, value in (("rows", rows), ("columns", columns), ("radius", radius)):
        require_integer(name, value, 1)
    require_positive("smoothing", smoothing, allow_zero=True)

    def describe(image: np.ndarray) -> np.ndarray:
        if smoothing:
            image = cv2.GaussianBlur(image, (0, 0), smoothing)
        patterns = local_binary_pattern(image, _POINTS, radius, "nri_uniform").astype(np.intp)
        # At the border, part of the circle lies outside the image.
        inner = patterns[radius:-radius, radius:-radius]
        if inner.shape[0] < rows or inner.shape[1] < columns:
            raise InputError(f"{image.shape} pixels are too few for {rows=}, {columns=}, {radius=}")
        bands = np.array_split(inner, rows)
        cells = [cell for band in bands for cell in np.array_split(band, columns, axis=1)]
        return np.concatenate([np.bincount(c.ravel(), minlength=_PATTERNS) / c.size for c in cells])

    histograms = describe_each(images, describe)
    return np.sqrt(histograms) if sqrt else histograms
