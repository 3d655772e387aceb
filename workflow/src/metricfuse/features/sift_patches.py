"""The SIFT descriptors of one image, on a grid or at keypoints."""

from typing import NamedTuple

import cv2
import numpy as np

from metricfuse._core.errors import InputError

DESCRIPTOR_LENGTH = 128
PATCH_SIDE = 16
_STEP = 8
# OpenCV makes each of a descriptor's 4 x 4 cells 1.5 keypoint sizes wide.
_KEYPOINT_SIZE = PATCH_SIDE / 6
# OpenCV's own blur of 1.6 pixels washes out cells that are 4 pixels wide.
_DENSE_BLUR = 1.0
# OpenCV scales descriptors to this length, and rounds them.
_OPENCV_LENGTH = 512
# As a share of the image's mean. SIFT would scale the noise in a plain patch up to full length.
_MIN_CONTRAST = 0.75
_MAX_KEYPOINTS = 2000


class Patches(NamedTuple):
    descriptors: np.ndarray  # m x 128, float32, of unit length
    centres: np.ndarray  # m x 2: x and y, as shares of the image's width and height


def dense_patches(image: np.ndarray, max_side: int) -> Patches:
    """Upright descriptors of the patches on a centred grid, less those that are plain."""
    image = _shrunk(image, max_side)
    height, width = image.shape
    left, top = ((side - PATCH_SIDE) % _STEP // 2 for side in (width, height))
    windows = np.lib.stride_tricks.sliding_window_view(image, (PATCH_SIDE, PATCH_SIDE))
    contrast = windows[top::_STEP, left::_STEP].std(axis=(2, 3), dtype=np.float32)
    rows, columns = np.nonzero(contrast > _MIN_CONTRAST * contrast.mean())
    if len(rows) == 0:
        return _blank()
    centres = np.column_stack([left + _STEP * columns, top + _STEP * rows]) + PATCH_SIDE // 2
    keypoints = [cv2.KeyPoint(x, y, _KEYPOINT_SIZE, angle=0) for x, y in centres.tolist()]
    # Only the first layer of OpenCV's scale space is read, so it is kept as thin as can be.
    _, descriptors = cv2.SIFT.create(nOctaveLayers=1, sigma=_DENSE_BLUR).compute(image, keypoints)
    return Patches(descriptors / np.float32(_OPENCV_LENGTH), centres / (width, height))


def keypoint_patches(image: np.ndarray, max_side: int) -> Patches:
    """RootSIFT at the strongest extrema of scale space, each at its own size and angle."""
    image = _shrunk(image, max_side)
    keypoints, descriptors = cv2.SIFT.create(
        _MAX_KEYPOINTS, contrastThreshold=0.02
    ).detectAndCompute(image, None)
    if len(keypoints) == 0:
        return _blank()
    totals = np.maximum(descriptors.sum(axis=1, keepdims=True), 1)
    centres = np.array([keypoint.pt for keypoint in keypoints]) / image.shape[::-1]
    return Patches(np.sqrt(descriptors / totals), centres)


def _blank() -> Patches:
    """One zero descriptor: by chi2, an empty histogram would be near every image."""
    return Patches(np.zeros((1, DESCRIPTOR_LENGTH), np.float32), np.full((1, 2), 0.5))


def _shrunk(image: np.ndarray, max_side: int) -> np.ndarray:
    if image.ndim != 2 or image.dtype != np.uint8:
        raise InputError(f"expected a 2-D uint8 grey image, got {image.dtype} {image.shape}")
    if min(image.shape) < PATCH_SIDE:
        raise InputError(f"{image.shape} pixels are too few for a patch {PATCH_SIDE} pixels wide")
    factor = max_side / max(image.shape)
    if factor >= 1:
        return image
    height, width = (max(round(side * factor), PATCH_SIDE) for side in image.shape)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
