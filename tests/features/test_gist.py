import cv2
import numpy as np
import pytest
from skimage import data

from metricfuse._core.errors import InputError
from metricfuse.distances.pairwise import pairwise_distances
from metricfuse.features.gist import gist


def grating(frequency, angle):
    y, x = np.mgrid[:128, :128]
    phase = 2 * np.pi * frequency * (x * np.cos(angle) + y * np.sin(angle))
    return (128 + 40 * np.sin(phase)).astype(np.uint8)


@pytest.mark.parametrize(("scale", "orientation"), [(0, 0), (1, 2), (2, 4), (3, 7)])
def test_a_grating_excites_the_filter_of_its_scale_and_orientation(scale, orientation):
    image = grating(0.3 / 1.85**scale, np.pi * orientation / 8)
    energy = gist([image]).reshape(4, 8, 16).mean(axis=2)
    assert np.unravel_index(energy.argmax(), energy.shape) == (scale, orientation)


@pytest.mark.parametrize("grid", [3, 4])
def test_texture_shows_in_its_own_cell(grid):
    image = np.full((128, 128), 128, np.uint8)
    image[:30, -30:] = grating(0.16, 0)[:30, :30]
    cells = gist([image], grid=grid).reshape(32, grid, grid).sum(axis=0)
    assert cells.argmax() == grid - 1
    assert cells[-1, 0] < cells.max() / 100


def test_size_and_exposure_matter_far_less_than_the_scene():
    photo = data.camera()
    features = gist([photo, cv2.resize(photo, (384, 256)), photo // 4 * 3, data.coins()])
    assert (features.shape, features.dtype) == ((4, 512), np.float32)
    _, resized, darker, other = pairwise_distances(features, metric="chi2")[0]
    assert max(resized, darker) < other / 10


def test_blank_and_tiny_images_have_no_energy():
    features = gist([np.full((50, 70), 200, np.uint8), np.ones((1, 1), np.uint8)])
    np.testing.assert_allclose(features, 0, atol=1e-5)


@pytest.mark.parametrize(
    ("images", "grid", "message"),
    [
        ([], 4, "no images"),
        ([np.zeros((9, 9, 3), np.uint8)], 4, "image 0: expected a 2-D"),
        ([np.zeros((9, 9))], 4, "image 0: expected a uint8"),
        ([np.zeros((9, 9), np.uint8)], 0, "grid must be"),
        ([np.zeros((9, 9), np.uint8)], 129, "at most 128"),
    ],
)
def test_bad_input_is_named(images, grid, message):
    with pytest.raises(InputError, match=message):
        gist(images, grid=grid)
