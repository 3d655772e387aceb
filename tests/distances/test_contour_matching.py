import numpy as np
import pytest

from metricfuse._core.errors import InputError
from metricfuse.distances.contour_matching import contour_distances
from metricfuse.features.shape_context import inner_distance_shape_context, shape_context


def random_histograms(count, n_points):
    random = np.random.default_rng(n_points)
    shape = (count, n_points, 3, 6)
    histograms = random.random(shape) * (random.random(shape) < random.random((*shape[:2], 1, 1)))
    histograms[..., 0, 1] += 0.01
    return (histograms / histograms.sum(axis=(2, 3), keepdims=True)).astype(np.float32)


def edit_distance(costs, skip_penalty):
    n = len(costs)
    table = skip_penalty * np.add.outer(np.arange(n + 1), np.arange(n + 1))
    for i, j in np.ndindex(n, n):
        skip = min(table[i, j + 1], table[i + 1, j]) + skip_penalty
        table[i + 1, j + 1] = min(table[i, j] + costs[i, j], skip)
    return table[n, n] / n


def plain_distance(a, b, skip_penalty, n_starts, mirror):
    a, b = (shape.astype(float) for shape in sorted([a, b], key=np.ndarray.tobytes))
    n, _, n_angles = a.shape
    poses = [a, a[-np.arange(n)][..., -np.arange(n_angles)]] if mirror else [a]
    distances = []
    for pose in poses:
        sums, gaps = pose[:, None] + b, pose[:, None] - b
        costs = (gaps**2 / np.where(sums > 0, sums, 1)).sum(axis=(2, 3)) / 2
        for start in range(n_starts):
            turned = np.roll(costs, -(start * n // n_starts), axis=1)
            distances.append(edit_distance(turned, skip_penalty))
    return min(distances)


@pytest.mark.parametrize(
    ("n_points", "skip_penalty", "n_starts", "mirror"),
    [(18, 0.6, 8, True), (13, 0.2, 13, True), (17, 0.3, 1, False)],
)
def test_kernel_equals_the_plain_dynamic_programme(n_points, skip_penalty, n_starts, mirror):
    shapes = random_histograms(22, n_points)
    settings = {"skip_penalty": skip_penalty, "n_starts": n_starts, "mirror": mirror}
    expected = [[plain_distance(a, b, **settings) for b in shapes[2:]] for a in shapes[:3]]
    found = contour_distances(shapes[:3], shapes[2:], **settings)
    np.testing.assert_allclose(found, expected, atol=2e-6)


def test_counts_are_compared_as_shares():
    shapes = random_histograms(2, 16)
    np.testing.assert_allclose(contour_distances(99 * shapes), contour_distances(shapes), atol=1e-6)


def test_inner_distance_survives_articulation_better(draw):
    def worm(bend):
        along = np.linspace(-1, 1, 200)
        heading = np.exp(1j * bend * np.clip(along / 0.3, -0.5, 0.5))
        spine = np.cumsum(heading) * 0.02
        side = 1j * heading * (0.15 + 0.06 * np.cos(8 * along))
        return draw(np.concatenate([spine + side, (spine - side)[::-1]]) - spine.mean())

    images = [worm(0), worm(2.0)]
    straight = contour_distances(shape_context(images))[0, 1]
    inner = contour_distances(inner_distance_shape_context(images))[0, 1]
    assert inner < 0.6 * straight


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("skip_penalty", 0),
        ("skip_penalty", np.nan),
        ("skip_penalty", 1e6),
        ("n_starts", 0),
        ("n_starts", 17),
        ("n_starts", 2.5),
    ],
)
def test_bad_setting_is_named(name, value):
    with pytest.raises(InputError, match=name):
        contour_distances(random_histograms(2, 16), **{name: value})


def test_negative_bin_is_refused():
    shapes = random_histograms(2, 16)
    shapes[1, 4, 2, 2] = -0.001
    with pytest.raises(InputError, match="position 1 of first"):
        contour_distances(shapes)
