"""Data sets published as MATLAB files with one 32 x 32 image a row."""

from pathlib import Path

import numpy as np
from scipy.io import loadmat

from metricfuse.io.datasets.samples import Sample, numbered_samples


def read_umist(path: Path) -> list[Sample]:
    contents = loadmat(path)
    return _samples("umist", contents["X"], contents["Y"])


def read_coil20(path: Path) -> list[Sample]:
    contents = loadmat(path)
    return _samples("coil", contents["X"] * 255, contents["Y"])


def read_yaleb(path: Path) -> list[Sample]:
    contents = loadmat(path)
    return _samples("yaleb", contents["fea"], contents["gnd"])


def _samples(prefix: str, rows: np.ndarray, labels: np.ndarray) -> list[Sample]:
    images = rows.astype(np.float32).reshape(-1, 32, 32).transpose(0, 2, 1)  # Stored by column.
    return numbered_samples(prefix, images, labels.ravel())
