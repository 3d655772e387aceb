"""scikit-learn's bundled copy of the UCI optical digits."""

import numpy as np
from sklearn.datasets import load_digits

from metricfuse.datasets.samples import Sample


def read_digits() -> list[Sample]:
    digits = load_digits()
    images = (digits.images * 15).astype(np.uint8)  # From 0..16; a whole factor loses nothing.
    return [Sample(f"digit{i:04}", str(digits.target[i]), images[i]) for i in range(len(images))]
