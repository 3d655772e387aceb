import numpy as np
import pytest

from metricfuse import InputError
from metricfuse.features.basic import hog, pixels, profiles
from metricfuse.features.lbp import lbp

TEXTURE = np.random.default_rng(0).integers(100, size=(40, 32), dtype=np.uint8)


def test_pixels_are_read_row_by_row_and_shrunk_by_averaging():
    image = np.uint8([[1, 2], [3, 6]])
    assert pixels([image]).tolist() == [[1, 2, 3, 6]]
    assert pixels([image], size=1).tolist() == [[3]]


def test_profiles_sum_along_four_directions():
    assert profiles([np.uint8([[1, 2], [3, 255]])]).tolist() == [
        [3, 258, 4, 257, 1, 5, 255, 2, 256, 3]
    ]


def test_hog_sees_direction_and_not_contrast():
    ramp = np.tile(np.arange(32, dtype=np.uint8), (32, 1))
    plain, stronger, turned = hog([ramp, 5 * ramp + 9, ramp.T])
    np.testing.assert_allclose(plain, stronger, atol=1e-4)
    assert plain @ plain > 0
    assert plain @ turned == 0


def test_lbp_ignores_contrast_and_has_one_histogram_a_cell():
    plain, stronger = lbp([TEXTURE, 2 * TEXTURE], rows=4, columns=2)
    assert (plain == stronger).all()
    np.testing.assert_allclose(plain.reshape(8, 59).sum(axis=1), 1, rtol=1e-5)
    np.testing.assert_allclose(lbp([TEXTURE], rows=4, columns=2, sqrt=True)[0] ** 2, plain, 1e-5)


def test_lbp_cells_are_local():
    changed = TEXTURE.copy()
    changed[:5] = 0
    before, after = lbp([TEXTURE, changed], rows=2, columns=1).reshape(2, 2, 59)
    assert (before[0] != after[0]).any()
    assert (before[1] == after[1]).all()


@pytest.mark.parametrize(
    ("describe", "images", "message"),
    [
        (pixels, [], "no images"),
        (pixels, [TEXTURE, TEXTURE[1:]], "images 0 and 1 differ in size"),
        (hog, [TEXTURE, np.zeros((9, 9, 3))], "image 1: expected a 2-D grey image"),
        (lbp, [TEXTURE[:3]], "image 0: .* too few"),
    ],
)
def test_bad_images_are_named(describe, images, message):
    with pytest.raises(InputError, match=message):
        describe(images)
