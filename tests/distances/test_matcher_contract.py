"""What every pair of a shape descriptor and its matcher must do."""

import numpy as np
import pytest

from metricfuse._core.errors import InputError
from metricfuse.distances import contour_matching, generative
from metricfuse.distances.contour_matching import contour_distances
from metricfuse.distances.generative import generative_distances
from metricfuse.features.contour import contour_points
from metricfuse.features.shape_context import inner_distance_shape_context, shape_context

METHODS = {
    "sc": (shape_context, contour_distances),
    "idsc": (inner_distance_shape_context, contour_distances),
    "generative": (contour_points, generative_distances),
}


@pytest.fixture(scope="module", params=METHODS)
def method(request, silhouettes):
    describe, match = METHODS[request.param]
    return describe, match, describe(silhouettes)


@pytest.mark.parametrize("seed", range(3))
def test_moved_copies_are_far_closer_than_other_shapes(method, draw, blob, seed):
    describe, match, shapes = method
    outline = blob(seed)
    copies = {
        "turned": draw(outline, turn=1.1),
        "smaller": draw(outline, scale=35),
        "larger": draw(outline, scale=130),
        "shifted": draw(outline, shift=17.3 - 21.6j),
        "mirrored": draw(outline.conj()),
        "inverted": ~draw(outline),
        "all": ~draw(outline.conj(), turn=4.0, scale=90, shift=9j),
    }
    distances = match(describe(list(copies.values())), shapes)
    for name, row in zip(copies, distances, strict=True):
        assert row[seed] < 0.4 * np.delete(row, seed).min(), name


def test_mirror_images_can_be_told_apart(method, silhouettes):
    describe, match, shapes = method
    flipped = describe([silhouettes[0][::-1]])
    assert match(flipped, shapes[:1], mirror=False) > 10 * match(flipped, shapes[:1])


def test_strips_equal_the_full_matrix(method):
    _, match, shapes = method
    full = match(shapes)
    assert full.dtype == np.float64
    assert (np.isfinite(full) & ((full > 0) == ~np.eye(len(full), dtype=bool))).all()
    upper = np.zeros_like(full)
    for start, stop in [(0, 1), (1, 18), (18, 21)]:
        upper[start:stop, start:] = match(shapes[start:stop], shapes[start:])
    upper = np.triu(upper, 1)
    np.testing.assert_array_equal(upper + upper.T, full)


def test_order_and_task_size_change_nothing(method, monkeypatch):
    _, match, shapes = method
    full = match(shapes)
    order = np.random.default_rng(0).permutation(len(shapes))
    monkeypatch.setattr(contour_matching, "_ROWS_PER_TASK", 5)
    monkeypatch.setattr(generative, "_SOURCES_PER_TASK", 5)
    np.testing.assert_array_equal(match(shapes[order]), full[np.ix_(order, order)])
    np.testing.assert_array_equal(match(shapes[9:], shapes[:9]), full[9:, :9])


def test_no_shapes_give_an_empty_matrix(method):
    describe, match, shapes = method
    assert match(describe([])).shape == (0, 0)
    assert match(describe([]), shapes).shape == (0, len(shapes))


@pytest.mark.parametrize("value", [np.nan, np.inf, 0])
def test_broken_shape_is_named_by_position(method, value):
    _, match, shapes = method
    broken = shapes.copy()
    broken[3] = value
    with pytest.raises(InputError, match="position 3 of second"):
        match(shapes, broken)


def test_wrong_layouts_are_refused(method):
    _, match, shapes = method
    with pytest.raises(InputError, match="first must hold numbers in the shape"):
        match(shapes.reshape(len(shapes), -1))
    with pytest.raises(InputError, match="the same"):
        match(shapes, shapes[:, ::2])
