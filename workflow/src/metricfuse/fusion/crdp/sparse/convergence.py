"""Equation 7 on a few whole rows of each status matrix, which sparse products give."""

from itertools import combinations, cycle

import numpy as np

from metricfuse._core.parallel import thread_map
from metricfuse._core.simd import (
    LANES,
    aligned_empty,
    flush_denormals,
    kernel,
    load,
    multiply_add,
    prefetch,
    restore_denormals,
    splat,
    store,
)
from metricfuse.fusion.crdp.sparse.series import KernelMatrices

_ROWS_AHEAD = 4
# Terms change slowly, so each stands in for the next ones until walks are this much longer.
_GROWTH = 1.3


def estimated_trace(
    matrices: KernelMatrices,
    eta: float,
    n_iter: int,
    degrees: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """Rows are taken from all over the range of `degrees`, on which their gaps depend."""
    n, n_views = matrices.n_samples, matrices.n_views
    samples = np.argsort(degrees, kind="stable")[(2 * np.arange(LANES) + 1) * n // (2 * LANES)]
    statuses = [
        _Status(matrices, sequence, samples, eta)
        for sequence in _similar_sequences(n_views, n_iter + 1, random)
    ]
    trace = np.empty(n_iter)
    latest = thread_map(_Status.advance, statuses)
    for step in range(n_iter):
        earlier, latest = latest if n_views == 1 else [], thread_map(_Status.advance, statuses)
        pairs = combinations(earlier + latest, 2)
        trace[step] = np.mean([_mean_gap(a, b) for a, b in pairs])
    return trace


def _similar_sequences(n_views: int, length: int, random: np.random.Generator) -> list[list[int]]:
    """One that starts with each view. They merge early, or chance would set them apart."""
    sequences = [[view] for view in range(n_views)]
    for _ in range(length - 1):
        wanted = random.permutation(n_views).tolist()
        for sequence in sequences:
            sequence.append(next((v for v in wanted if v != sequence[-1]), 0))
    return sequences


class _Status:
    """Some columns of one view's P, step by step."""

    def __init__(
        self, matrices: KernelMatrices, sequence: list[int], samples: np.ndarray, eta: float
    ) -> None:
        self.factors = [(matrices.neighbors[view], matrices.shares[view]) for view in sequence]
        self.eta = eta
        self.walks = _zero_panel(matrices.n_samples)
        self.walks[samples, np.arange(LANES)] = 1
        self.total = np.zeros_like(self.walks)
        self.terms = [self.walks]
        self.length = self.last_computed = 0

    def advance(self) -> np.ndarray:
        """P after no steps at the first call, and after one more at each."""
        if len(self.terms) > 1:
            self.total += self.eta * self.terms.pop(0)
        walks, self.walks = self.walks, _zero_panel(len(self.walks))
        _scatter(*self.factors[self.length], walks, self.walks)
        self.length += 1
        term = self.terms[-1]
        if self.length >= _GROWTH * self.last_computed:
            term, self.last_computed = self.walks, self.length
            targets = cycle([_zero_panel(len(term)) for _ in range(2)])
            for factor in reversed(self.factors[: self.length]):
                source, term = term, next(targets)
                _gather(*factor, source, term)
        self.terms.append(term)
        return self.total + term


def _zero_panel(n: int) -> np.ndarray:
    panel = aligned_empty(n * LANES).reshape(n, LANES)
    panel[:] = 0
    return panel


@kernel
def _gather(neighbors: np.ndarray, shares: np.ndarray, source: np.ndarray, out: np.ndarray) -> None:
    """Write S times a panel."""
    mode = flush_denormals()
    for row in range(len(neighbors)):
        total, ahead = splat(0), min(row + _ROWS_AHEAD, len(neighbors) - 1)
        for k in range(neighbors.shape[1]):
            prefetch(source, neighbors[ahead, k] * LANES)
            total = multiply_add(
                splat(shares[row, k]), load(source, neighbors[row, k] * LANES), total
            )
        store(out, row * LANES, total)
    restore_denormals(mode)


@kernel
def _scatter(
    neighbors: np.ndarray, shares: np.ndarray, source: np.ndarray, out: np.ndarray
) -> None:
    """Add S' times a panel."""
    mode = flush_denormals()
    for row in range(len(neighbors)):
        vector, ahead = load(source, row * LANES), min(row + _ROWS_AHEAD, len(neighbors) - 1)
        for k in range(neighbors.shape[1]):
            prefetch(out, neighbors[ahead, k] * LANES)
            offset = neighbors[row, k] * LANES
            store(out, offset, multiply_add(splat(shares[row, k]), vector, load(out, offset)))
    restore_denormals(mode)


@kernel(fastmath={"reassoc"})
def _mean_gap(first: np.ndarray, second: np.ndarray) -> float:
    first, second, total = first.ravel(), second.ravel(), 0.0
    for place in range(len(first)):
        total += abs(first[place] - second[place])
    return total / len(first)
