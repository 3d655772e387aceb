"""Histograms of SIFT words. Each is a sparse float32 row that sums to 1, for comparing by chi2."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import cv2
import numpy as np
from scipy import sparse

from metricfuse._core.arrays import as_matrix, refuse_non_finite
from metricfuse._core.errors import InputError, naming
from metricfuse._core.parallel import one_blas_thread, thread_map
from metricfuse._core.parameters import require_integer
from metricfuse.features import coding
from metricfuse.features.codebook import Codebook, learn_words
from metricfuse.features.sift_patches import (
    DESCRIPTOR_LENGTH,
    PATCH_SIDE,
    Patches,
    dense_patches,
    keypoint_patches,
)

_Result = TypeVar("_Result")

_DENSE_WORDS, _DENSE_SIDE = 2048, 500
_BAG_WORDS, _BAG_SIDE = 8192, 480
_TRAINING_IMAGES = 500
_TRAINING_PATCHES_PER_WORD = 30


def sift_spm(
    images: Sequence[np.ndarray],
    *,
    n_words: int = _DENSE_WORDS,
    max_side: int = _DENSE_SIDE,
    codebook: np.ndarray | None = None,
    seed: int = 0,
) -> sparse.csr_array:
    """Dense SIFT words counted in a spatial pyramid (Lazebnik, Schmid and Ponce, 2006).

    Parameters
    ----------
    images : sequence of 2-D uint8 arrays
        They may differ in size. Threads read them one at a time, and none is kept.
    n_words : int, default=2048
        The size of the codebook to learn. Ignored if `codebook` is given.
    max_side : int, default=500
        Larger images are shrunk until their longer side has this many pixels.
    codebook : array of shape (n_words, 128), optional
        From `sift_codebook`. Rows from two calls are comparable only if they share one.
    seed : int, default=0
        Chooses the patches from which a codebook is learned.

    Returns
    -------
    CSR array of shape (n_images, 21 * n_words)
    """
    if codebook is None:
        codebook = sift_codebook(images, n_words=n_words, max_side=max_side, seed=seed)
    return _histograms(images, dense_patches, max_side, coding.count_pyramid, _checked(codebook))


def sift_llc(
    images: Sequence[np.ndarray],
    *,
    n_words: int = _DENSE_WORDS,
    max_side: int = _DENSE_SIDE,
    codebook: np.ndarray | None = None,
    seed: int = 0,
) -> sparse.csr_array:
    """Dense SIFT in locality-constrained linear codes, max-pooled (Wang et al., 2010).

    The settings and the shape of the result are those of `sift_spm`.
    """
    if codebook is None:
        require_integer("n_words", n_words, coding.LLC_NEIGHBORS)
        codebook = sift_codebook(images, n_words=n_words, max_side=max_side, seed=seed)
    checked = _checked(codebook, least_words=coding.LLC_NEIGHBORS)
    return _histograms(images, dense_patches, max_side, coding.llc_pyramid, checked)


def sift_bag(
    images: Sequence[np.ndarray],
    *,
    n_words: int = _BAG_WORDS,
    max_side: int = _BAG_SIDE,
    codebook: np.ndarray | None = None,
    seed: int = 0,
) -> sparse.csr_array:
    """A bag of the SIFT words at keypoints, for finding one object from another viewpoint.

    The settings are those of `sift_spm`; a codebook comes from `sift_codebook` with
    `keypoints=True`. The result has shape (n_images, n_words).
    """
    if codebook is None:
        codebook = sift_codebook(
            images, keypoints=True, n_words=n_words, max_side=max_side, seed=seed
        )
    return _histograms(images, keypoint_patches, max_side, coding.word_bag, _checked(codebook))


def sift_codebook(
    images: Sequence[np.ndarray],
    *,
    keypoints: bool = False,
    n_words: int | None = None,
    max_side: int | None = None,
    seed: int = 0,
) -> np.ndarray:
    """The float32 words, of shape (n_words, 128), that k-means finds in a sample of patches.

    It serves `sift_spm` and `sift_llc`, or `sift_bag` if `keypoints` is true. `n_words` and
    `max_side` default to the values of the functions that it serves.
    """
    if n_words is None:
        n_words = _BAG_WORDS if keypoints else _DENSE_WORDS
    if max_side is None:
        max_side = _BAG_SIDE if keypoints else _DENSE_SIDE
    require_integer("n_words", n_words, 1)
    require_integer("seed", seed, 0)
    _check_images(images, max_side)
    extract = keypoint_patches if keypoints else dense_patches
    rng = np.random.default_rng(seed)
    chosen = rng.permutation(len(images))[:_TRAINING_IMAGES].tolist()
    quota = -(-_TRAINING_PATCHES_PER_WORD * n_words // len(chosen))

    def sample(image: np.ndarray, position: int) -> np.ndarray:
        descriptors = extract(image, max_side).descriptors
        order = np.random.default_rng([seed, position]).permutation(len(descriptors))
        return descriptors[order[:quota]]

    with one_blas_thread():
        return learn_words(np.concatenate(_map_images(sample, images, chosen)), n_words, rng)


def _histograms(
    images: Sequence[np.ndarray],
    extract: Callable[[np.ndarray, int], Patches],
    max_side: int,
    pool: Callable[[Patches, Codebook], np.ndarray],
    codebook: Codebook,
) -> sparse.csr_array:
    _check_images(images, max_side)

    def row(image: np.ndarray, _: int) -> sparse.csr_array:
        pooled = pool(extract(image, max_side), codebook)
        return sparse.csr_array((pooled / pooled.sum()).astype(np.float32)[None])

    with one_blas_thread():
        return sparse.vstack(_map_images(row, images, range(len(images))), format="csr")


def _map_images(
    work: Callable[[np.ndarray, int], _Result],
    images: Sequence[np.ndarray],
    positions: Sequence[int],
) -> list[_Result]:
    def named_work(position: int) -> _Result:
        with naming(f"image {position}"):
            return work(np.asarray(images[position]), position)

    # OpenCV's own threads would take cores that the job was not given.
    opencv_threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        return thread_map(named_work, positions)
    finally:
        cv2.setNumThreads(opencv_threads)


def _check_images(images: Sequence[np.ndarray], max_side: int) -> None:
    require_integer("max_side", max_side, PATCH_SIDE)
    if len(images) == 0:
        raise InputError("there are no images")


def _checked(codebook: Any, least_words: int = 1) -> Codebook:
    with naming("codebook"):
        words = as_matrix(codebook)
        if words.shape[1] != DESCRIPTOR_LENGTH or words.shape[0] < least_words:
            raise InputError(
                f"expected {least_words} or more rows of {DESCRIPTOR_LENGTH} values, "
                f"got shape {words.shape}"
            )
        refuse_non_finite(words)
    return Codebook(words)
