"""Apply a descriptor to each of many grey images."""

from collections.abc import Callable, Sequence

import numpy as np

from metricfuse._core.errors import InputError, naming
from metricfuse._core.parallel import blocks, thread_map


def describe_each(
    images: Sequence[np.ndarray], describe: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """One float32 row an image. An error names the image by its position."""
    if len(images) == 0:
        raise InputError("there are no images")

    def row(position: int) -> np.ndarray:
        with naming(f"image {position}"):
            image = np.asarray(images[position])
            if image.ndim != 2 or image.size == 0:
                raise InputError(f"expected a 2-D grey image, got shape {image.shape}")
            return describe(image)

    features = np.empty((len(images), len(row(0))), np.float32)

    def fill(positions: slice) -> None:
        for position in range(positions.start, positions.stop):
            values = row(position)
            if len(values) != features.shape[1]:
                raise InputError(f"images 0 and {position} differ in size; set `size`")
            features[position] = values

    thread_map(fill, blocks(len(images), 32))
    return features
