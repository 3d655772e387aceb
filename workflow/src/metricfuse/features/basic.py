"""Simple descriptors of grey images. Each gives one row an image."""

from collections.abc import Sequence

import cv2
import numpy as np
from skimage import feature

from metricfuse._core.parameters import require_integer
from metricfuse.features.grey import describe_each


def pixels(images: Sequence[np.ndarray], *, size: int | None = None) -> np.ndarray:
    """The grey values, row by row, after resizing to `size` x `size` if that is given."""
    return describe_each(images, lambda image: _resized(image, size).ravel())


def profiles(images: Sequence[np.ndarray], *, size: int | None = None) -> np.ndarray:
    """The sum of grey values along each row, column, antidiagonal and diagonal."""

    def describe(image: np.ndarray) -> np.ndarray:
        image = _resized(image, size)
        rows, columns = np.indices(image.shape).reshape(2, -1)
        lines = (rows, columns, rows + columns, rows + image.shape[1] - 1 - columns)
        return np.concatenate([np.bincount(line, image.ravel()) for line in lines])

    return describe_each(images, describe)


def hog(images: Sequence[np.ndarray], *, size: int = 32) -> np.ndarray:
    """Histograms of oriented gradients: 9 bins on cells of 8 pixels, in blocks of 2 x 2 cells."""
    require_integer("size", size, 16)
    return describe_each(
        images, lambda image: feature.hog(_resized(image, size), cells_per_block=(2, 2))
    )


def _resized(image: np.ndarray, size: int | None) -> np.ndarray:
    if size is None:
        return image
    require_integer("size", size, 1)
    shrinks = size < min(image.shape)
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return cv2.resize(image.astype(np.float32), (size, size), interpolation=method)
