"""Seeded data whose structure is known, on which the verdicts' error rates are measured."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Random = np.random.Generator
# The hidden position of each sample, and its class if there are any.
Hidden = tuple[np.ndarray, np.ndarray | None]

SIZES = (100, 200, 500, 1000, 2000)
_WIDTHS = (5, 20, 100, 400)
_APART = 7  # standard deviations between the nearest centres


def _curve(*coordinates: np.ndarray) -> Hidden:
    return np.column_stack(coordinates), None


def _arc(random: Random, n: int, turns: float, rise: float = 0) -> Hidden:
    angle = 2 * np.pi * turns * random.random(n)
    return _curve(np.cos(angle), np.sin(angle), rise * angle)


def _s_curve(random: Random, n: int) -> Hidden:
    t = 3 * np.pi * (random.random(n) - 0.5)
    return _curve(np.sin(t), np.sign(t) * (np.cos(t) - 1), 2 * random.random(n))


def _roll(random: Random, n: int) -> Hidden:
    t = 1.5 * np.pi * (1 + 2 * random.random(n))
    return _curve(t * np.cos(t), t * np.sin(t), 20 * random.random(n))


def _branches(random: Random, n: int) -> Hidden:
    return np.eye(3)[random.integers(3, size=n)] * random.random((n, 1)), None


def _groups(random: Random, n: int, shares: np.ndarray) -> Hidden:
    classes = np.searchsorted(np.cumsum(shares / shares.sum()), (np.arange(n) + 0.5) / n)
    centres = random.normal(size=(len(shares), min(len(shares), 5)))
    nearest = np.linalg.norm(centres[:, None] - centres, axis=2)[np.triu_indices(len(shares), 1)]
    points = _APART / nearest.min() * centres[classes]
    return points + random.normal(size=points.shape), classes


def _moons(random: Random, n: int) -> Hidden:
    angle, classes = np.pi * random.random(n), np.arange(n) % 2
    side = 1 - 2 * classes
    points = np.column_stack([side * np.cos(angle) + classes, side * np.sin(angle) + classes / 4])
    return points + 0.04 * random.normal(size=points.shape), classes


SHAPES: dict[str, dict[str, Callable[[Random, int], Hidden]]] = {
    "none": {"noise": lambda r, n: (np.zeros((n, 1)), None)},
    "continuum": {
        "cloud": lambda r, n: (r.normal(size=(n, 5)) * r.uniform(0.5, 2, 5), None),
        "square": lambda r, n: (r.random((n, 2)), None),
        "gradient": lambda r, n: (r.random((n, 1)), None),
        "bell": lambda r, n: (r.normal(size=(n, 1)), None),
        "skewed": lambda r, n: (r.lognormal(size=(n, r.integers(1, 4))), None),
        "tailed": lambda r, n: (r.standard_t(3, (n, 2)), None),
        "arc": lambda r, n: _arc(r, n, 0.6),
        "ring": lambda r, n: _arc(r, n, 1),
        "helix": lambda r, n: _arc(r, n, 2, 0.3),
        "snake": _s_curve,
        "roll": _roll,
        "branches": _branches,
    },
    "clusters": {
        "two": lambda r, n: _groups(r, n, np.ones(2)),
        "five": lambda r, n: _groups(r, n, np.ones(5)),
        "unequal": lambda r, n: _groups(r, n, np.array([6, 3, 1])),
        "rare": lambda r, n: _groups(r, n, np.array([n, max(n / 50, 15)])),
        "many": lambda r, n: _groups(r, n, np.ones(min(n // 10, 30))),
        "moons": _moons,
    },
}


class Simulation(NamedTuple):
    views: list[np.ndarray]
    classes: np.ndarray | None


def simulation(structure: str, shape: str, n: int, seed: int) -> Simulation:
    """One to three views, each a random linear image of the hidden positions, plus noise."""
    random = np.random.default_rng([seed, n, *shape.encode()])
    points, classes = SHAPES[structure][shape](random, n)
    points = (points - points.mean(axis=0)) / (np.sqrt(points.var(axis=0).sum()) or 1)
    # Noise must not hide what the set is said to hold.
    spread = 0.5 if classes is None else min(np.sqrt(points[classes == 0].var(axis=0).mean()), 0.1)
    views = []
    for _ in range(3 if structure == "none" else random.integers(1, 4)):
        width = int(random.choice(_WIDTHS))
        axes = np.linalg.qr(random.normal(size=(width, points.shape[1])))[0].T
        noise = spread * random.uniform(0.1, 1) * (5 / width) ** 0.25
        values = points @ axes + noise * random.normal(size=(n, width))
        if width >= 100 and random.random() < 0.4:
            values = _counts(random, values / values.std())
        views.append(values)
    return Simulation(views, classes)


def _counts(random: Random, values: np.ndarray) -> np.ndarray:
    """As from sequencing: features differ in abundance, and samples in depth."""
    n, width = values.shape
    sizes = random.lognormal(2, 1, width) * random.lognormal(0, 0.4, (n, 1))
    return random.poisson(sizes * np.exp(0.7 * values.clip(-6, 6))).astype(float)
