"""Equation 7 on a few whole rows of each status matrix, which sparse products give."""

from itertools import combinations

import numpy as np

from metricfuse.fusion.sparse.series import KernelMatrices
from metricfuse.parallel import thread_map

N_ROWS = 16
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
    samples = np.argsort(degrees, kind="stable")[(2 * np.arange(N_ROWS) + 1) * n // (2 * N_ROWS)]
    statuses = [
        _Status(matrices, sequence, samples, eta)
        for sequence in _similar_sequences(n_views, n_iter + 1, random)
    ]
    trace = np.empty(n_iter)
    latest = thread_map(_Status.advance, statuses)
    for step in range(n_iter):
        earlier, latest = latest if n_views == 1 else [], thread_map(_Status.advance, statuses)
        pairs = combinations(earlier + latest, 2)
        trace[step] = np.mean([np.abs(a - b).mean(dtype=float) for a, b in pairs])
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
        self.factors = [matrices.matrix(view) for view in sequence]
        self.eta, self.samples = eta, samples
        self.walks = np.zeros((matrices.n_samples, len(samples)), np.float32)
        self.walks[samples, np.arange(len(samples))] = 1
        self.total = np.zeros_like(self.walks)
        self.terms = [self.walks]
        self.length = self.last_computed = 0

    def advance(self) -> np.ndarray:
        """P after no steps at the first call, and after one more at each."""
        if len(self.terms) > 1:
            self.total += self.eta * self.terms.pop(0)
        self.walks = self.factors[self.length].T @ self.walks
        self.length += 1
        term = self.terms[-1]
        if self.length >= _GROWTH * self.last_computed:
            term, self.last_computed = self.walks, self.length
            for factor in reversed(self.factors[: self.length]):
                term = factor @ term
        self.terms.append(term)
        return self.total + term
