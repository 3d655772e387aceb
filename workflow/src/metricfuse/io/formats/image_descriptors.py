"""The descriptors of a user's images, with settings that suit images of any size."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from metricfuse.distances.contour_matching import contour_distances
from metricfuse.distances.generative import generative_distances
from metricfuse.distances.pairwise import pairwise_distances
from metricfuse.features import basic, contour, gist, lbp, shape_context, sift

Describe = Callable[[Sequence[np.ndarray]], np.ndarray]

_MOST_WORDS = 8192
_WORDS_PER_IMAGE = 32


def _bag_distances(images: Sequence[np.ndarray]) -> np.ndarray:
    # A small folder has too few keypoints for the full vocabulary.
    n_words = min(_MOST_WORDS, _WORDS_PER_IMAGE * len(images))
    return pairwise_distances(sift.sift_bag(images, n_words=n_words), metric="cosine")


FEATURES: dict[str, Describe] = {
    "pixels": partial(basic.pixels, size=32),
    "profiles": partial(basic.profiles, size=32),
    "hog": partial(basic.hog, size=64),
    "lbp": partial(lbp.lbp, sqrt=True),
    "gist": gist.gist,
}

# SIFT words are learnt from the folder, and shapes are matched in pairs, so neither gives
# features that would mean the same in another folder.
DISTANCES: dict[str, Describe] = {
    "sift_spm": lambda images: pairwise_distances(sift.sift_spm(images), metric="chi2"),
    "sift_llc": lambda images: pairwise_distances(sift.sift_llc(images), metric="chi2"),
    "sift_bag": _bag_distances,
    "shape_context": lambda images: contour_distances(shape_context.shape_context(images)),
    "inner_distance_shape_context": lambda images: contour_distances(
        shape_context.inner_distance_shape_context(images)
    ),
    "contour_points": lambda images: generative_distances(contour.contour_points(images)),
}
