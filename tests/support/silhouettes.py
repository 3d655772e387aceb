import cv2
import numpy as np
import pytest


def _draw(outline, *, turn=0.0, scale=60.0, shift=0j):
    size = int(6 * scale)
    points = np.asarray(outline) * np.exp(1j * turn) * scale + size * (0.5 + 0.5j) + shift
    corners = np.rint(np.column_stack([points.real, points.imag]) * 16).astype(np.int32)
    return cv2.fillPoly(np.zeros((size, size), np.uint8), [corners], 255, shift=4)


def _blob(seed, n_points=400):
    random = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, n_points, endpoint=False)
    waves = [np.cos(k * angles + random.uniform(0, 2 * np.pi)) for k in range(2, 7)]
    return np.exp(random.uniform(0.03, 0.2, len(waves)) @ waves + 1j * angles)


@pytest.fixture(scope="session")
def draw():
    """Turns an outline of complex numbers into a white silhouette on black."""
    return _draw


@pytest.fixture(scope="session")
def blob():
    """Makes the outline of a random lobed shape with no symmetry."""
    return _blob


@pytest.fixture(scope="session")
def silhouettes():
    """More shapes than a vector has lanes, and not a multiple of that number."""
    return [_draw(_blob(seed)) for seed in range(21)]
