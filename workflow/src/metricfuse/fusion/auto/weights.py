"""Judge each view without labels: by the others, and by its own structure."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse

from metricfuse._core.parallel import thread_map
from metricfuse.data.lists import LIST_LENGTH
from metricfuse.fusion.auto.evidence import RankedView, evidence_matrix
from metricfuse.neighbors.products import product
from metricfuse.neighbors.walks import transitions

_FEWEST_SHARED = 20
_STANDARD_ERRORS = 5
# Only views whose correlation is close to 1 count as copies: 0.9 gives 0.66, and 0.5 gives 0.06.
_COPY_POWER = 4
# Even an exact copy shows that the IDs are right.
_LEAST_INDEPENDENCE = 0.01
_PROBE_SIZE = 30
_PROBES = 32
_SETTLING_STEPS = 10


@dataclass(frozen=True)
class Verdict:
    weights: np.ndarray  # they sum to 1
    agreement: np.ndarray  # views x views; 0 is chance, and NaN means too few shared samples
    discordant: list[int]  # the views that agree with no other


def judge_views(views: Sequence[RankedView], seed: int) -> Verdict:
    """A view's weight is its support times its persistence, shared with its copies.

    The first ranking of each view is the one it came with, and the last is the denoised one.
    """
    likeness, _ = _correlations([view.rankings[0] for view in views], views)
    agreement, errors = _correlations([view.rankings[-1] for view in views], views)
    copying = np.maximum(np.nan_to_num(likeness), 0) ** _COPY_POWER
    shares = 1 / copying.sum(axis=1)

    excess = np.maximum(agreement - _STANDARD_ERRORS * errors, 0)
    np.fill_diagonal(excess, np.nan)
    is_judged = ~np.isnan(excess).all(axis=1)
    independence = np.maximum(1 - copying, _LEAST_INDEPENDENCE)
    support = (np.nan_to_num(excess) * independence) @ shares
    discordant = np.flatnonzero(is_judged & (support == 0)).tolist()
    if support.any():
        support[~is_judged] = support[support > 0].mean()
    else:
        support[:] = 1

    weights = shares * support * [_persistence(view.rankings[0], seed) for view in views]
    return Verdict(weights / weights.sum(), agreement, discordant)


def _correlations(
    rankings: Sequence[np.ndarray], views: Sequence[RankedView]
) -> tuple[np.ndarray, np.ndarray]:
    """The correlation of each two views' evidence, and its standard error if they are unrelated."""
    matrices = [evidence_matrix(lists, LIST_LENGTH) for lists in rankings]
    thread_map(sparse.csr_array.sort_indices, matrices)
    correlations, errors = np.eye(len(views)), np.zeros((len(views), len(views)))
    for pair in combinations(range(len(views)), 2):
        rows, other_rows = (views[number].rows for number in pair)
        shared, *places = np.intersect1d(rows, other_rows, assume_unique=True, return_indices=True)
        correlation = np.nan
        if len(shared) >= _FEWEST_SHARED:
            first, second = (_among(matrices[v], p) for v, p in zip(pair, places, strict=True))
            spread = _covariance(first, first) * _covariance(second, second)
            correlation = _covariance(first, second) / np.sqrt(spread) if spread > 0 else 0
        correlations[pair] = correlations[pair[::-1]] = correlation
        # Of m x m pairs, half count as independent: most are listed from both ends.
        errors[pair] = errors[pair[::-1]] = np.sqrt(2) / max(len(shared), 1)
    return correlations, errors


def _among(matrix: sparse.csr_array, samples: np.ndarray) -> sparse.csr_array:
    return matrix if len(samples) == matrix.shape[0] else matrix[samples][:, samples]


def _covariance(first: sparse.csr_array, second: sparse.csr_array) -> float:
    """Summed off the diagonal, without what is due to samples that everyone lists."""
    m = first.shape[0]
    total = (first.data * second.data if first is second else (first * second).data).sum(
        dtype=float
    )
    for axis in (0, 1):
        first_sums, second_sums = (x.sum(axis=axis).astype(float) for x in (first, second))
        total -= (first_sums * second_sums).sum() / (m - 1)
    return float(total + first_sums.sum() * second_sums.sum() / (m * (m - 1)))


def _persistence(lists: np.ndarray, seed: int) -> float:
    """The share of a smoothed random signal's variance that survives two more steps of averaging.

    Clusters and gradients hold a signal. Noise, which links everything to everything, does not.
    """
    steps = transitions(evidence_matrix(lists, _PROBE_SIZE), _PROBE_SIZE, mutual=False)
    signals = np.random.default_rng(seed).normal(size=(len(lists), _PROBES)).astype(np.float32)
    for _ in range(_SETTLING_STEPS):
        signals = product(steps, signals)
        # What is left of noise is so small that rounding its mean would swamp it.
        signals -= signals.mean(axis=0, dtype=float).astype(np.float32)
    later = product(steps, product(steps, signals))
    before, after = (x.var(axis=0, dtype=float).sum() for x in (signals, later))
    return max(after / before if before > 0 else 0, 1e-6)
