"""Judge each view without labels: by the others, and by its own structure."""

from collections.abc import Sequence

import numpy as np

from metricfuse.data.lists import LIST_LENGTH, renumbered
from metricfuse.neighbors.agreement import Agreement, agreement
from metricfuse.neighbors.evidence import Rankings, evidence_matrix, rank_evidence
from metricfuse.neighbors.products import product
from metricfuse.neighbors.walks import transitions

# Only views whose correlation is close to 1 count as copies: 0.9 gives 0.66, and 0.5 gives 0.06.
_COPY_POWER = 4
# Even an exact copy shows that the IDs are right.
_MIN_INDEPENDENCE = 0.01
_PROBE_SIZE = 30
_PROBES = 32
_SETTLING_STEPS = 10


def judge_views(views: Sequence[Rankings], n: int, seed: int) -> tuple[np.ndarray, Agreement]:
    """A view's weight is its support times its persistence, shared with its copies.

    The first lists of each view are those it came with, and the last are the denoised ones.
    """
    by_rank = rank_evidence(LIST_LENGTH, LIST_LENGTH, n)
    likeness, denoised = (
        agreement([_among_all(view.lists[which], view.rows, n) for view in views], by_rank)
        for which in (0, -1)
    )
    copying = np.maximum(np.nan_to_num(likeness.correlations), 0) ** _COPY_POWER
    shares = 1 / copying.sum(axis=1)

    excess = denoised.excess()
    independence = np.maximum(1 - copying, _MIN_INDEPENDENCE)
    support = (np.nan_to_num(excess) * independence) @ shares
    if support.any():
        support[np.isnan(excess).all(axis=1)] = support[support > 0].mean()
    else:
        support[:] = 1
    weights = shares * support * [_persistence(view.lists[0], seed) for view in views]
    return weights / weights.sum(), denoised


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
    steps = transitions(evidence_matrix(lists, _PROBE_SIZE), _PROBE_SIZE, mutual=False)
    signals = np.random.default_rng(seed).normal(size=(len(lists), _PROBES)).astype(np.float32)
    for _ in range(_SETTLING_STEPS):
        signals = product(steps, signals)
        # What is left of noise is so small that rounding its mean would swamp it.
        signals -= signals.mean(axis=0, dtype=float).astype(np.float32)
    later = product(steps, product(steps, signals))
    before, after = (x.var(axis=0, dtype=float).sum() for x in (signals, later))
    return max(after / before if before > 0 else 0, 1e-6)
