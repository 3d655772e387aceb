"""Pairs of samples drawn in proportion to their affinity, from random walks that meet.

Entry ij of term t is the chance that walks from i and j are at one sample after t steps.
"""

import numpy as np

from metricfuse._core.parallel import thread_map
from metricfuse._core.simd import kernel
from metricfuse.fusion.crdp.sparse.series import KernelMatrices

# In each round, one walk starts from every sample.
_ROUNDS = 16
_NO_PAIRS = np.empty((0, 2), np.int32)


class Meetings:
    """The walks of the sum of terms with the given weights."""

    def __init__(
        self, matrices: KernelMatrices, weights: np.ndarray, random: np.random.Generator
    ) -> None:
        self._matrices, self._weights = matrices, weights
        self._sequences = _view_sequences(matrices.n_views, len(weights), random)
        self._seeds = random.integers(2**63, size=len(self._sequences), dtype=np.uint64)
        rounds = range(len(self._sequences))
        degrees = thread_map(lambda number: self._walk(number, 0, _NO_PAIRS), rounds)
        self._totals = np.array([part.sum(dtype=float) / 2 for part in degrees])
        # Estimates of the row sums, without the diagonal.
        self.degrees: np.ndarray = sum(degrees[1:], degrees[0]) / len(degrees)

    def draw(self, count: int) -> tuple[np.ndarray, float]:
        """Pairs with repeats, and the affinity of each. Rounding leaves a few at (0, 0)."""
        total = self._totals.sum()
        if not total or not count:
            return _NO_PAIRS, 0.0
        stops = (np.cumsum(self._totals) * (count / total)).round().astype(int)
        pairs = np.zeros((count, 2), np.int32)
        parts = np.split(pairs, stops[:-1])
        thread_map(
            lambda number: self._walk(number, count / total, parts[number]), range(len(parts))
        )
        return pairs, total / (count * len(parts))

    def _walk(self, number: int, rate: float, pairs: np.ndarray) -> np.ndarray:
        route = (self._sequences[number], self._weights, self._seeds[number])
        return _walk(self._matrices.neighbors, self._matrices.shares, *route, float(rate), pairs)


def _view_sequences(n_views: int, length: int, random: np.random.Generator) -> np.ndarray:
    """For each round, the view of each step. At any step, all views get about equal turns."""
    count = -(-_ROUNDS // n_views) * n_views
    shifts = [np.arange(count)]
    shifts += [1 + random.permutation(count) % max(n_views - 1, 1) for _ in range(length - 1)]
    return np.ascontiguousarray(np.cumsum(shifts, axis=0).T % n_views)


@kernel
def _uniform(seed: np.uint64, counter: int) -> float:
    """A number in [0, 1) from the SplitMix64 sequence."""
    bits = seed + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits >> np.uint64(11)) / 2.0**53


@kernel
def _walk(
    neighbors: np.ndarray,
    shares: np.ndarray,
    sequence: np.ndarray,
    weights: np.ndarray,
    seed: np.uint64,
    rate: float,
    pairs: np.ndarray,
) -> np.ndarray:
    """The weight of each walk's meetings. `pairs` gets `rate` draws for each unit of weight.

    Walks are kept sorted by where they are, so that S is read in order.
    """
    _, n, size = neighbors.shape
    origins, sorted_origins = np.arange(n, dtype=np.int32), np.empty(n, np.int32)
    starts, targets = np.arange(n + 1, dtype=np.int32), np.empty(n, np.int32)
    degrees = np.zeros(n, np.float32)
    due, n_drawn = 0.5, 0
    for term in range(1, len(weights)):
        view = sequence[term - 1]
        ends = np.zeros(n + 1, np.int32)
        for place in range(n):
            for walk in range(starts[place], starts[place + 1]):
                left, k = np.float32(_uniform(seed, term * n + walk)), 0
                for slot in range(size - 1):
                    left -= shares[view, place, slot]
                    k += left >= 0
                targets[walk] = neighbors[view, place, k]
        for target in targets:
            ends[target + 1] += 1
        for place in range(n):
            ends[place + 1] += ends[place]
        starts = ends.copy()
        for walk, target in enumerate(targets):
            sorted_origins[ends[target]] = origins[walk]
            ends[target] += 1
        origins, sorted_origins = sorted_origins, origins

        for place in range(n):
            first, count = starts[place], starts[place + 1] - starts[place]
            if not len(pairs):
                for walk in range(first, first + count):
                    degrees[origins[walk]] += weights[term] * (count - 1)
                continue
            due += rate * weights[term] * (count * (count - 1.0) / 2)
            while n_drawn + 1 <= due and n_drawn < len(pairs):
                one = int(_uniform(~seed, 2 * n_drawn) * count)
                other = (one + 1 + int(_uniform(~seed, 2 * n_drawn + 1) * (count - 1))) % count
                pairs[n_drawn, 0], pairs[n_drawn, 1] = origins[first + one], origins[first + other]
                n_drawn += 1
    return degrees
