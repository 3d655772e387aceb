import weakref

import cv2
import numpy as np
import pytest
from skimage import data

from metricfuse._core import parallel
from metricfuse._core.errors import InputError
from metricfuse.distances.pairwise import pairwise_distances
from metricfuse.features.sift import sift_bag, sift_codebook, sift_llc, sift_spm
from metricfuse.features.sift_patches import dense_patches

DESCRIPTORS = [sift_spm, sift_llc, sift_bag]
PYRAMIDS = [sift_spm, sift_llc]


@pytest.fixture(scope="module")
def photos():
    whole = [data.camera(), data.coins(), data.astronaut()[..., 1], data.text()]
    return [cv2.resize(photo, (160, 128), interpolation=cv2.INTER_AREA) for photo in whole]


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, dtype=np.uint8)


def nearest(first, second):
    return pairwise_distances(first, second, metric="chi2").argmin(axis=1).tolist()


def descriptor_at(image, x, y):
    patches = dense_patches(image, 500)
    (found,) = np.flatnonzero(np.isclose(patches.centres * image.shape[::-1], (x, y)).all(axis=1))
    return patches.descriptors[found]


def test_patches_are_16_pixels_wide_and_8_apart_on_a_centred_grid():
    patches = dense_patches(noise(36, 48), 500)
    expected = [(x, y) for y in (10, 18, 26) for x in (8, 16, 24, 32, 40)]
    np.testing.assert_allclose(patches.centres * (48, 36), expected)
    np.testing.assert_allclose(np.linalg.norm(patches.descriptors, axis=1), 1, atol=0.01)


@pytest.mark.parametrize(("offset", "cell"), [(-6, 0), (-2, 1), (2, 2), (6, 3)])
def test_an_edge_lands_in_the_cell_of_4_pixels_that_it_crosses(offset, cell):
    image = np.zeros((64, 64), np.uint8)
    image[:, 32 + offset :] = 200
    image[:, 32 + offset] = 100
    cells = descriptor_at(image, 32, 32).reshape(4, 4, 8)
    assert cells.sum(axis=(0, 2)).argmax() == cell
    assert cells[..., 0].sum() == pytest.approx(cells.sum())


def test_plain_patches_are_left_out():
    image = np.full((32, 96), 120, np.uint8) + noise(32, 96) % 3
    image[:, :32] = noise(32, 32)
    assert set((dense_patches(image, 500).centres[:, 0] * 96).round()) == {8, 16, 24, 32}


def test_a_large_image_is_shrunk_to_max_side():
    small = noise(32, 64)
    large = small.repeat(3, axis=0).repeat(3, axis=1)
    np.testing.assert_array_equal(
        dense_patches(large, 64).descriptors, dense_patches(small, 64).descriptors
    )


@pytest.mark.parametrize("describe", DESCRIPTORS)
def test_rows_are_sparse_histograms(describe, photos):
    features = describe(photos, n_words=32)
    assert (features.format, features.dtype) == ("csr", np.float32)
    assert features.shape == (4, 32 if describe is sift_bag else 21 * 32)
    assert features.data.min() > 0
    np.testing.assert_allclose(features.sum(axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize("describe", PYRAMIDS)
def test_pyramids_ignore_brightness_and_contrast(describe, photos):
    features = describe([*photos, *(photo // 2 + 60 for photo in photos)], n_words=64)
    distances = pairwise_distances(features[:4], features[4:], metric="chi2")
    assert distances.diagonal().max() < distances[~np.eye(4, dtype=bool)].min() / 3


@pytest.mark.parametrize("describe", PYRAMIDS)
def test_only_the_finer_levels_see_where_an_object_is(describe):
    top_left, bottom_right = np.zeros((2, 128, 128), np.uint8)
    top_left[24:48, 24:48] = bottom_right[88:112, 88:112] = noise(24, 24)
    first, second = describe([top_left, bottom_right], n_words=8).toarray().reshape(2, 21, 8)
    np.testing.assert_allclose(first[0], second[0], rtol=1e-5)
    assert np.flatnonzero(first[1:5].any(axis=1)).tolist() == [0]
    assert np.flatnonzero(second[1:5].any(axis=1)).tolist() == [3]


def test_the_bag_finds_a_photo_after_turning_and_scaling(photos):
    turn = cv2.getRotationMatrix2D((80, 64), 70, 1.25)
    turned = [cv2.warpAffine(p, turn, (160, 128), borderMode=cv2.BORDER_REPLICATE) for p in photos]
    codebook = sift_codebook(photos, keypoints=True, n_words=200)
    bags = [sift_bag(images, codebook=codebook) for images in (turned, photos)]
    assert nearest(*bags) == [0, 1, 2, 3]


@pytest.mark.parametrize("describe", DESCRIPTORS)
def test_a_saved_codebook_gives_one_image_the_row_it_had_among_all(describe, photos):
    codebook = sift_codebook(photos, keypoints=describe is sift_bag, n_words=32, seed=5)
    together = describe(photos, n_words=32, seed=5).toarray()
    np.testing.assert_array_equal(describe(photos[2:3], codebook=codebook).toarray(), together[2:3])
    assert not np.array_equal(describe(photos, n_words=32, seed=6).toarray(), together)


@pytest.mark.parametrize("describe", DESCRIPTORS)
def test_results_do_not_depend_on_threads(describe, photos, monkeypatch):
    results = []
    for n_threads in (1, 3):
        monkeypatch.setattr(parallel, "thread_count", lambda n=n_threads: n)
        results.append(describe(photos, n_words=32).toarray())
    np.testing.assert_array_equal(*results)


def test_images_are_not_kept(monkeypatch):
    monkeypatch.setattr(parallel, "thread_count", lambda: 2)
    handed_out, alive = [], []

    class LazyImages:
        def __len__(self):
            return 30

        def __getitem__(self, position):
            image = noise(32, 32) + np.uint8(position)
            handed_out.append(weakref.ref(image))
            alive.append(sum(reference() is not None for reference in handed_out))
            return image

    sift_spm(LazyImages(), n_words=8)
    assert max(alive) <= 2


@pytest.mark.parametrize("describe", DESCRIPTORS)
def test_a_blank_image_is_near_other_blanks_and_no_photo(describe, photos):
    blanks = [np.zeros((40, 40), np.uint8), np.full((16, 900), 255, np.uint8)]
    features = describe(photos + blanks, n_words=32)
    distances = pairwise_distances(features, metric="chi2")
    assert distances[4, 5] == 0
    assert distances[:4, 4].min() > distances[:4, :4].max()


@pytest.mark.parametrize("describe", DESCRIPTORS)
@pytest.mark.parametrize(
    ("images", "settings", "message"),
    [
        ([], {}, "no images"),
        ([noise(40, 40), noise(15, 40)], {}, r"image 1: \(15, 40\) pixels are too few"),
        ([noise(40, 40, 3)], {}, "image 0: expected a 2-D uint8"),
        ([noise(40, 40) / 255], {}, "got float64"),
        ([noise(40, 40)], {"n_words": 500}, "too few for 500 words"),
        ([np.zeros((99, 99), np.uint8)] * 9, {"n_words": 5}, "give 1 distinct"),
        ([noise(40, 40)], {"n_words": 0}, "n_words must be"),
        ([noise(40, 40)], {"max_side": 8}, "max_side must be"),
        ([noise(40, 40)], {"seed": -1}, "seed must be"),
        ([noise(40, 40)], {"codebook": np.ones((128, 9))}, "codebook: expected .* 128 values"),
        ([noise(40, 40)], {"codebook": np.full((9, 128), np.nan)}, "codebook: .* finite"),
    ],
)
def test_bad_input_is_named(describe, images, settings, message):
    with pytest.raises(InputError, match=message):
        describe(images, **settings)


def test_llc_needs_five_words():
    with pytest.raises(InputError, match="5 or more rows"):
        sift_llc([noise(40, 40)], codebook=np.eye(4, 128))
