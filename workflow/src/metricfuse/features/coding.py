"""Turn one image's patches into a vector over the words of a codebook."""

import numpy as np

from metricfuse.features.codebook import Codebook
from metricfuse.features.sift_patches import Patches

LLC_NEIGHBORS = 5
_LLC_RIDGE = 1e-4

_GRIDS = np.array([1, 2, 4])
_FIRST_CELLS = np.cumsum(_GRIDS**2) - _GRIDS**2
# A match counts in inverse proportion to the area of the cell in which it is found.
_CELL_WEIGHTS = np.repeat(_GRIDS**2, _GRIDS**2)


def word_bag(patches: Patches, codebook: Codebook) -> np.ndarray:
    """The root of each word's count. Roots keep a repeated texture from outweighing the rest."""
    words = codebook.nearest(patches.descriptors)[:, 0]
    return np.sqrt(np.bincount(words, minlength=len(codebook)))


def count_pyramid(patches: Patches, codebook: Codebook) -> np.ndarray:
    """The root of each word's count in each cell of the pyramid, weighted by level."""
    counts = np.zeros((len(_CELL_WEIGHTS), len(codebook)))
    np.add.at(counts, (_cells(patches.centres), codebook.nearest(patches.descriptors)), 1)
    return (np.sqrt(counts) * _CELL_WEIGHTS[:, None]).ravel()


def llc_pyramid(patches: Patches, codebook: Codebook) -> np.ndarray:
    """The root of each word's largest positive LLC weight in each cell, weighted by level."""
    words, weights = llc_codes(patches.descriptors, codebook)
    largest = np.zeros((len(_CELL_WEIGHTS), len(codebook)))
    np.maximum.at(largest, (_cells(patches.centres)[:, :, None], words[:, None]), weights[:, None])
    return (np.sqrt(largest) * _CELL_WEIGHTS[:, None]).ravel()


def llc_codes(descriptors: np.ndarray, codebook: Codebook) -> tuple[np.ndarray, np.ndarray]:
    """Each descriptor's nearest words, and the weights, summing to 1, that best rebuild it."""
    words = codebook.nearest(descriptors, LLC_NEIGHBORS)
    offsets = codebook.words[words] - descriptors[:, None]
    scatter = (offsets @ offsets.mT).astype(np.float64)
    traces = np.linalg.trace(scatter)
    # The trace is zero if all the words equal the descriptor; they then share the weight.
    ridges = np.where(traces > 0, _LLC_RIDGE * traces, 1)
    scatter += ridges[:, None, None] * np.eye(LLC_NEIGHBORS)
    weights = np.linalg.solve(scatter, np.ones(LLC_NEIGHBORS))
    return words, weights / weights.sum(axis=1, keepdims=True)


def _cells(centres: np.ndarray) -> np.ndarray:
    """For each patch, its cell at each level. Cells are numbered by level, row and column."""
    columns, rows = (centres.T[:, :, None] * _GRIDS).astype(np.intp)
    return _FIRST_CELLS + rows * _GRIDS + columns
