import numpy as np
import pytest

from metricfuse.features import coding
from metricfuse.features.codebook import Codebook, learn_words
from metricfuse.features.sift_patches import Patches


@pytest.fixture
def words():
    return np.random.default_rng(0).random((40, 12), dtype=np.float32)


@pytest.fixture
def patches():
    rng = np.random.default_rng(1)
    return Patches(rng.random((300, 12), dtype=np.float32), rng.random((300, 2)))


def by_distance(descriptors, words):
    gaps = descriptors[:, None].astype(float) - words
    return np.argsort(np.linalg.norm(gaps, axis=2), axis=1)


def plain_llc(descriptors, words):
    """Least squares after eliminating the last weight by the constraint that they sum to 1."""
    codes = np.zeros((len(descriptors), len(words)))
    for code, x, order in zip(codes, descriptors, by_distance(descriptors, words), strict=True):
        near = words[order[:5]].astype(float)
        free = np.linalg.lstsq((near[:4] - near[4]).T, x - near[4])[0]
        code[order[:5]] = [*free, 1 - free.sum()]
    return codes


def plain_pyramid(codes, centres, pool):
    cells = []
    for grid in (1, 2, 4):
        for row, column in np.ndindex(grid, grid):
            inside = (np.floor(centres * grid) == (column, row)).all(axis=1)
            cells.append(grid**4 * pool(codes[inside], axis=0, initial=0))
    return np.concatenate(cells)


def test_nearest_words_come_in_order(words, patches):
    expected = by_distance(patches.descriptors, words)[:, :5]
    np.testing.assert_array_equal(Codebook(words).nearest(patches.descriptors, 5), expected)


def test_counts_match_plain_numpy(words, patches):
    codes = np.eye(len(words))[by_distance(patches.descriptors, words)[:, 0]]
    np.testing.assert_allclose(coding.word_bag(patches, Codebook(words)) ** 2, codes.sum(axis=0))
    np.testing.assert_allclose(
        coding.count_pyramid(patches, Codebook(words)) ** 2,
        plain_pyramid(codes, patches.centres, np.sum),
    )


def test_llc_matches_constrained_least_squares(words, patches):
    codes = plain_llc(patches.descriptors, words)
    assert codes.min() < -0.05
    weights = plain_pyramid(np.ones_like(codes), patches.centres, np.max)
    np.testing.assert_allclose(
        coding.llc_pyramid(patches, Codebook(words)) ** 2 / weights,
        plain_pyramid(codes, patches.centres, np.max) / weights,
        atol=0.01,  # The ridge moves the weights a little.
    )


def test_llc_rebuilds_a_word_from_itself(words):
    nearest, weights = coding.llc_codes(words[7:8], Codebook(words))
    assert nearest[0, 0] == 7
    np.testing.assert_allclose(weights, [[1, 0, 0, 0, 0]], atol=0.01)


def test_llc_shares_the_weight_between_equal_words():
    zeros = np.zeros((5, 12), np.float32)
    np.testing.assert_allclose(coding.llc_codes(zeros[:1], Codebook(zeros))[1], 0.2)


def test_kmeans_finds_the_means_of_two_groups():
    points = np.array([[0, 0], [0, 2], [1, 1], [20, 0], [22, 0]], np.float32)
    words = learn_words(points, 2, np.random.default_rng(0))
    np.testing.assert_allclose(sorted(words.tolist()), [[1 / 3, 1], [21, 0]], rtol=1e-6)


def test_a_repeated_descriptor_takes_one_word():
    points = np.vstack([np.zeros((500, 3)), np.eye(3)]).astype(np.float32)
    assert len(np.unique(learn_words(points, 4, np.random.default_rng(0)), axis=0)) == 4
