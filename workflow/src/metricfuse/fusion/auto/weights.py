"""Judge each view without labels: by the others, and by its own structure."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from metricfuse.data.lists import LIST_LENGTH, renumbered
from metricfuse.graph.agreement import Agreement, agreement
from metricfuse.graph.evidence import Rankings, evidence_matrix, rank_evidence
from metricfuse.graph.products import product
from metricfuse.graph.walks import n_remembered, transitions

# Only views whose correlation is close to 1 count as copies: 0.9 gives 0.66, and 0.5 gives 0.06.
_COPY_POWER = 4
# Even an exact copy shows that the IDs are right.
_MIN_INDEPENDENCE = 0.01
_RELIABILITY_RANGE = (0.01, 0.95)
_PROBE_SIZE = 30
_MIN_PROBES, _PROBED_IN_ALL = 32, 2**18
_SETTLING_STEPS = 10


def judge_views(
    views: Sequence[Rankings], reliabilities: np.ndarray, closed: np.ndarray, n: int, seed: int
) -> tuple[np.ndarray, Agreement]:
    """A view's weight is its support, persistence and reliability, shared with its copies.

    The first lists of each view are those it came with, and any others are denoised.
    `closed` is the share of each view's samples that lie in closed groups.
    """
    by_rank = rank_evidence(LIST_LENGTH, LIST_LENGTH, n)
    found = [
        agreement([_among_all(view.lists[which], view.rows, n) for view in views], by_rank)
        for which in range(len(views[0].lists))
    ]
    likeness, denoised = found[0], found[-1]
    copying = _copying(likeness.correlations)
    shares = 1 / copying.sum(axis=1)

    support = _support(denoised.excess(), copying, shares, closed)
    weights = shares * support * [_persistence(view.lists[0], seed) for view in views]
    weights *= np.sqrt(_odds(reliabilities))
    return weights / weights.sum(), denoised


def _copying(correlations: np.ndarray) -> np.ndarray:
    return np.maximum(np.nan_to_num(correlations), 0) ** _COPY_POWER


def _support(
    excess: np.ndarray, copying: np.ndarray, shares: np.ndarray, closed: np.ndarray
) -> np.ndarray:
    """How far each view agrees with the others, but for its copies."""
    support = (np.nan_to_num(excess) * np.maximum(1 - copying, _MIN_INDEPENDENCE)) @ shares
    if not support.any():
        return np.ones(len(support))
    support[np.isnan(excess).all(axis=1)] = support[support > 0].mean()
    # Weak views can resemble each other. One of closed groups needs only enough to prove its IDs.
    return np.where(support > 0, support ** (1 - closed) * support.max() ** closed, 0)


def _odds(reliabilities: np.ndarray) -> np.ndarray:
    """Signal to noise. A view that could not be judged gets the benefit of the doubt."""
    bounded = reliabilities.clip(*_RELIABILITY_RANGE)
    odds = bounded / (1 - bounded)
    return np.where(np.isnan(odds), np.nanmax(odds, initial=1), odds)


def _among_all(lists: np.ndarray, rows: np.ndarray, n: int) -> np.ndarray:
    if len(rows) == n:
        return lists
    whole = np.full((n, lists.shape[1]), -1, np.int32)
    whole[rows] = renumbered(lists, rows)
    return whole


def _persistence(lists: np.ndarray, seed: int) -> float:
    """The share of a smoothed random signal's variance that survives two more steps of averaging.

    Clusters and gradients hold a signal. Noise, which links everything to everything, does not.
    """
    steps = probing_steps(evidence_matrix(lists[:, : n_remembered(len(lists))], _PROBE_SIZE))
    signals = smoothed_signals(steps, _SETTLING_STEPS, seed)
    later = product(steps, product(steps, signals))
    before, after = (x.var(axis=0, dtype=float).sum() for x in (signals, later))
    return max(after / before if before > 0 else 0, 1e-6)


def probing_steps(evidence: sparse.csr_array) -> sparse.csr_array:
    return transitions(evidence, _PROBE_SIZE, one_sided=None)


def smoothed_signals(steps: sparse.csr_array, n_steps: int, seed: int) -> np.ndarray:
    """Random numbers for each sample, averaged so often over its neighbours.

    Few samples get a unit signal each, which gives what endless random ones would.
    """
    n = steps.shape[0]
    count = _MIN_PROBES * -(-min(_PROBED_IN_ALL // n + 1, n) // _MIN_PROBES)
    if n <= count:
        signals = np.eye(n, count, dtype=np.float32)
    else:
        signals = np.random.default_rng(seed).standard_normal((n, count), np.float32)
    for _ in range(n_steps):
        signals = product(steps, signals)
        # What is left of noise is so small that rounding its mean would swamp it.
        signals -= signals.mean(axis=0, dtype=float).astype(np.float32)
    return signals
