import numpy as np
import pytest

from metricfuse.distances import generative
from metricfuse.distances.generative import _prepared, generative_distances
from metricfuse.features.contour import contour_points


@pytest.fixture(scope="module")
def contours(silhouettes):
    return contour_points(silhouettes)


def plain_proposals(source, target, mirror):
    n = len(source)
    steps = np.arange(n)
    candidates = [(way, shift) for way in ((1, -1) if mirror else (1,)) for shift in range(n)]
    candidates.sort(key=lambda c: -np.sum(source * target[(c[1] + c[0] * steps) % n]))
    for _ in range(3):
        way, shift = candidates[0]
        yield way, (shift + way * steps) % n
        near = (shift + np.arange(-(n // 12), n // 12 + 1)) % n
        candidates = [c for c in candidates if c[0] != way or c[1] not in near]


def plain_warp(points, basis, target, weights, noise):
    turn = np.exp(1j * np.angle(points.conj() @ weights @ target))
    totals = weights.sum(axis=1)
    system = basis.T * totals @ basis + len(points) * noise**2 * np.eye(basis.shape[1])
    c = np.linalg.solve(system, basis.T @ (weights @ target - totals * turn * points))
    return turn * points + basis @ c, np.sum(np.abs(c) ** 2)


def plain_costs(warped, target):
    n = len(target)
    t, u = (np.exp(1j * np.angle(np.roll(z, -1) - np.roll(z, 1))) for z in (warped, target))
    costs = np.abs(warped[:, None] - target) ** 2 + 0.3**2 * np.abs(t[:, None] - u) ** 2
    apart = np.abs(np.subtract.outer(np.arange(n), np.arange(n)))
    return np.where(np.minimum(apart, n - apart) <= int(0.12 * n), costs, np.inf)


def plain_energy(shapes, a, b, mirror):
    points, bases, features = (part.astype(float) for part in shapes)
    source, energies = points[a] @ [1, 1j], []
    for way, order in plain_proposals(features[a], features[b], mirror):
        target = points[b, order] @ [1, way * 1j]
        warped, _ = plain_warp(source, bases[a], target, np.eye(len(source)), 0.3)
        for noise in (0.3, 0.24, 0.19, 0.15):
            k = np.maximum(1 - plain_costs(warped, target) / (2 * noise**2) / 16, 0) ** 16
            weights = k / (0.05 + k.sum(axis=0)) + k / (0.05 + k.sum(axis=1, keepdims=True))
            warped, bending = plain_warp(source, bases[a], target, weights, noise)
        costs = plain_costs(warped, target)
        misfit = np.mean([costs.min(axis=0), costs.min(axis=1)])
        energies.append(misfit + noise**2 / 2 * bending)
    return min(energies)


@pytest.mark.parametrize(("n_points", "mirror"), [(100, True), (37, False), (16, True)])
def test_kernel_equals_plain_expectation_maximisation(silhouettes, n_points, mirror):
    contours = contour_points(silhouettes, n_points=n_points)
    shapes = _prepared(contours.astype(float))
    expected = [
        plain_energy(shapes, 0, b, mirror) + plain_energy(shapes, b, 0, mirror)
        for b in range(1, len(contours))
    ]
    (found,) = generative_distances(contours[:1], contours[1:], mirror=mirror)
    np.testing.assert_allclose(found, expected, rtol=1e-3)


@pytest.mark.parametrize(
    "warp",
    [lambda z: z + 0.15j * z.conj(), lambda z: z + 0.25j * np.sin(1.5 * z.real) ** 2],
    ids=["affine", "smooth"],
)
def test_a_warp_is_cheaper_than_ripples_that_move_points_as_far(
    contours, draw, blob, warp, monkeypatch
):
    outline = blob(0)
    size = np.std(warp(outline) - outline)
    rippled = outline * (1 + size * np.sqrt(2) * np.sin(9 * np.angle(outline)) / np.abs(outline))
    changed = contour_points([draw(warp(outline)), draw(rippled)])
    warp_cost, ripple_cost = generative_distances(changed, contours[:1])[:, 0]
    assert warp_cost < 0.5 * ripple_cost
    assert warp_cost < 0.5 * generative_distances(contours[:1], contours[1:]).min()

    monkeypatch.setattr(generative, "_AFFINE_SPREAD", 0)
    monkeypatch.setattr(generative, "_BUMP_SPREAD", 0)
    rigid_cost = generative_distances(changed[:1], contours[:1])
    assert warp_cost < 0.75 * rigid_cost


def test_contours_may_run_either_way_round(contours):
    backward = np.roll(contours[:3, ::-1], 1, axis=1)
    np.testing.assert_allclose(
        generative_distances(backward, contours[3:], mirror=False),
        generative_distances(contours[:3], contours[3:], mirror=False),
        rtol=1e-4,
    )


def test_flat_and_scrambled_contours_have_finite_distances(contours):
    flat = contours[0] * [1, 0]
    two_places = np.repeat([[0, 0], [1, 1]], 50, axis=0)
    scrambled = np.random.default_rng(0).permutation(contours[0])
    distances = generative_distances(np.array([flat, two_places, scrambled, contours[0]]))
    assert np.isfinite(distances).all()
    assert (distances[3, :3] > 0.1).all()
