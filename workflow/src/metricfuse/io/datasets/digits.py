"""Handwritten digits: scikit-learn's bundled set, USPS and MNIST."""

import gzip
from pathlib import Path

import h5py
import numpy as np
from sklearn.datasets import load_digits

from metricfuse.io.datasets.samples import Sample, numbered_samples

# The slides' figures fit this many of the first training images.
_MNIST_IMAGES = 10_000


def read_digits() -> list[Sample]:
    digits = load_digits()
    images = (digits.images * 15).astype(np.uint8)  # From 0..16; a whole factor loses nothing.
    return numbered_samples("digit", images, digits.target)


def read_usps(path: Path) -> list[Sample]:
    with h5py.File(path) as file:
        rows, labels = (
            np.concatenate([file[f"train/{name}"], file[f"test/{name}"]])
            for name in ("data", "target")
        )
    return numbered_samples("usps", 255 * rows.reshape(-1, 16, 16), labels)


def read_mnist(images_path: Path, labels_path: Path) -> list[Sample]:
    images = _idx_images(images_path)[:_MNIST_IMAGES]
    return numbered_samples("mnist", images, _idx_labels(labels_path))


def read_all_mnist(
    train_images: Path, train_labels: Path, test_images: Path, test_labels: Path
) -> list[Sample]:
    images = np.concatenate([_idx_images(train_images), _idx_images(test_images)])
    labels = np.concatenate([_idx_labels(train_labels), _idx_labels(test_labels)])
    return numbered_samples("mnist", images, labels)


def _idx_images(path: Path) -> np.ndarray:
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=16).reshape(
        -1, 28, 28
    )


def _idx_labels(path: Path) -> np.ndarray:
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=8)
