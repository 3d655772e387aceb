"""Clusters are real if few samples lie between them. docs/methods/verdicts.md has the test."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import xlogy
from threadpoolctl import threadpool_limits

from metricfuse.diagnostics.isolation import Isolated, isolated_groups
from metricfuse.neighbors.kmeans import lloyd

# Set on simulations of other seeds than those that measure the error rates.
MIN_EVIDENCE = 3.6
_MAX_DENSITY = 1 / 3
_PIECE = 30
_PIECES = 16
_MIN_PIECE = 8
_FLAT = 0.4  # the share of a cluster's variance that lies in a plane
_MIN_RADIUS = 0.3
# Along the line between two centres, which stand at -1 and 1.
EDGES = np.linspace(-5 / 3, 5 / 3, 21)
_MIN_BINS = 4
_MIN_POOLED = 6
_MAX_POOLED_DENSITY = 0.25


class Valley(NamedTuple):
    evidence: float  # in standard errors
    density: float  # as a share of that on its lower side
    counts: list[int]  # of the samples along the line across it, between the EDGES
    clusters: list[int]  # the two at the ends of that line; none if all borders were pooled

    @property
    def is_clear(self) -> bool:
        return self.evidence >= MIN_EVIDENCE


_NONE = Valley(0.0, 1.0, [], [])


def deepest_valley(points: np.ndarray, clusters: np.ndarray) -> Valley:
    with threadpool_limits(1, user_api="blas"):
        pieces = _Parts(points, _pieces(points, clusters), clusters)
        whole = _Parts(points, clusters, clusters)
    found = [pieces.bottleneck(), whole.pooled()]
    if not any(valley.is_clear for valley in found):
        found += map(whole.around, isolated_groups(points, whole.parts))
    return max(found, key=lambda valley: valley.evidence)


class _Parts:
    """Groups of samples, and each sample's squared distances from their centres."""

    def __init__(self, points: np.ndarray, parts: np.ndarray, clusters: np.ndarray) -> None:
        _, firsts, self.parts, self.sizes = np.unique(parts, True, True, True)
        self.clusters, own = clusters[firsts], self.sizes[self.parts]
        centres = np.zeros((len(firsts), points.shape[1]))
        np.add.at(centres, self.parts, points / own[:, None])
        self.apart = np.linalg.norm(centres[:, None] - centres, axis=2) + 1e-12
        lengths = [(x**2).sum(axis=1) for x in (points, centres)]
        self.squares = np.add.outer(*lengths) - 2 * points @ centres.T
        # A sample is left out of its own centre, or it would dig the valley that is looked for.
        self.squares[np.arange(len(own)), self.parts] *= (own / np.maximum(own - 1, 1)) ** 2
        # Directions in which no centres differ would only blur which samples lie near a line.
        middle = centres.mean(axis=0)
        axes = np.linalg.svd(centres - middle, full_matrices=False)[2][: len(centres) - 1]
        rest = points - middle - (points - middle) @ axes.T @ axes
        self.squares -= (rest**2).sum(axis=1, keepdims=True)

    def bottleneck(self) -> Valley:
        """The valley that no chain of parts can avoid, if it is to join them all."""
        if len(large := np.flatnonzero(self.sizes >= _MIN_PIECE)) < 2:
            return _NONE
        squares = self.apart[np.ix_(large, large)] ** 2
        # Two parts are adjacent if no third lies between them.
        is_adjacent = [(row + squares).min(axis=1) >= row * (1 - 1e-9) for row in squares]
        pairs = np.argwhere(np.triu(is_adjacent, 1))
        counts = np.array([self._along(*large[pair]) for pair in pairs])
        evidence, density = _scan(counts)
        links = np.zeros(squares.shape)
        links[*pairs.T] = 1 + evidence
        tree = minimum_spanning_tree(links).data
        worst = np.flatnonzero(links[*pairs.T] == tree.max())[0]
        ends = self.clusters[large[pairs[worst]]].tolist()
        depth = float(evidence[worst]), float(density[worst])
        return Valley(*depth, counts[worst].tolist(), ends)

    def pooled(self) -> Valley:
        """Small clusters cannot be tested one by one, so each sample is set against the next."""
        if np.count_nonzero(self.sizes > 1) < _MIN_POOLED:
            return _NONE
        rows = np.flatnonzero(self.sizes[self.parts] > 1)
        own, squares = self.parts[rows], self.squares[rows]
        other = np.where(np.arange(len(self.sizes)) == own[:, None], np.inf, squares).argmin(axis=1)
        places = (self.squares[rows, own] - self.squares[rows, other]) / self.apart[own, other] ** 2
        inner, outer = np.sum(places > -1 / 3), np.sum(abs(places + 1) < 1 / 3)
        evidence, density = _deficit(inner, 1, outer, 2).tolist()
        counts = np.histogram(places, EDGES)[0].tolist()
        return Valley(evidence * (density <= _MAX_POOLED_DENSITY), density, counts, [])

    def around(self, group: Isolated) -> Valley:
        across = np.where(np.outer(group.is_member, ~group.is_member), self.apart, np.inf)
        pair = list(divmod(int(across.argmin()), len(across)))
        evidence, density = _deficit(group.links, 1, group.expected, 1).tolist()
        return Valley(evidence, density, self._along(*pair).tolist(), self.clusters[pair].tolist())

    def _along(self, first: int, second: int) -> np.ndarray:
        """Counts in a tube around the line. The two parts alone would always show a gap."""
        unit = (self.apart[first, second] / 2) ** 2
        a, b = self.squares[:, first] / unit, self.squares[:, second] / unit
        places = (a - b) / 4
        aside = a - (places + 1) ** 2
        radius = max(np.quantile(aside[self.parts == part], 0.25) for part in (first, second))
        is_counted = (aside <= radius + _MIN_RADIUS**2) | np.isin(self.parts, (first, second))
        return np.histogram(places[is_counted], EDGES)[0]


def _pieces(points: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Flat clusters are cut up, since a bend in one would look like a valley."""
    size, pieces = max(_PIECE, len(points) / _PIECES), np.empty_like(clusters)
    waiting = [np.flatnonzero(clusters == cluster) for cluster in np.unique(clusters)]
    for number, rows in enumerate(waiting):
        pieces[rows] = number
        if len(rows) > size:
            own = points[rows] - points[rows].mean(axis=0)
            variances, axes = np.linalg.eigh(own.T @ own)
            if variances[-2:].sum() > _FLAT * variances.sum() or 4 * len(rows) > 3 * len(points):
                halves = lloyd(own, np.array([[axes[:, -1], -axes[:, -1]]]))[0][0]
                waiting += [rows[halves == 0], rows[halves == 1]] if halves.std() else []
    return pieces


def _scan(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the window that is emptiest against the best window on each side of it."""
    below = np.pad(counts, ((0, 0), (1, 0))).cumsum(axis=1)
    starts, stops = np.triu_indices(len(EDGES), _MIN_BINS)
    inside, widths = below[:, stops] - below[:, starts], stops - starts
    best, rows = np.array([np.zeros(len(counts)), np.ones(len(counts))]), np.arange(len(counts))
    for middle in np.flatnonzero((EDGES[starts] > -0.9) & (EDGES[stops] < 0.9)):
        sides = []
        for side in (stops <= starts[middle], starts >= stops[middle]):
            side &= widths <= 2 * _MIN_BINS
            found = _deficit(inside[:, [middle]], widths[middle], inside[:, side], widths[side])
            found[0] *= found[1] <= _MAX_DENSITY
            sides.append(found[:, rows, found[0].argmax(axis=1)])
        weaker = np.where(sides[0][0] < sides[1][0], *sides)
        best = np.where(weaker[0] > best[0], weaker, best)
    return best[0], best[1]


def _deficit(inner: Any, inner_width: Any, outer: Any, outer_width: Any) -> np.ndarray:
    """The root of the likelihood-ratio statistic for equal densities, and the densities' ratio."""
    common = np.maximum(inner + outer, 1) / (inner_width + outer_width)
    parts = (xlogy(n, n / (common * w)) for n, w in ((inner, inner_width), (outer, outer_width)))
    ratio = inner * outer_width / np.maximum(outer * inner_width, 1e-9)
    return np.array([np.sqrt(np.maximum(2 * sum(parts), 0)), ratio])
