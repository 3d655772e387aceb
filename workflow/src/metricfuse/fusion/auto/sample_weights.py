"""How much each view counts for each sample: more in a closed group, less among strangers."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from metricfuse.data.lists import as_sparse, renumbered
from metricfuse.data.view import View
from metricfuse.fusion.auto.weights import probing_steps, smoothed_signals
from metricfuse.graph.closure import closures, is_tied
from metricfuse.graph.evidence import Rankings, say_of, summed_evidence
from metricfuse.graph.products import product
from metricfuse.neighbors.search import search
from metricfuse.neighbors.sparse_rows import largest_entries, rows_summing_to_one
from metricfuse.preparation.view import preparation_of

# No continuum reaches these closures.
_CLOSED = (0.85, 0.93)
_NEARLY, _GROUPED = (0.75, 0.85), (0.45, 0.55)
# A view counts so many times for a sample that it puts in a closed group.
MAX_BOOST = 5
# In a subsample, a group fits into a list even if it is half of all samples.
_SUBSAMPLE = 200
# Among more samples, a group that fits into a list is too rare to search for.
_MAX_CLOSED_ALONE = 20_000
# Fewer columns, like categories, leave gaps between their few values that mean nothing.
_MIN_FEATURES = 10
_SMOOTHED_RANKS = 10
_JUDGED_RANKS, _MIN_RANKS = 20, 3
_MIXING_STEPS = 6
_TYPICAL = 0.75


def closedness(found: np.ndarray, *, views_agree: bool = True) -> np.ndarray:
    """From 0 to 1, how surely each sample lies in a closed group of each view, by its closures.

    A nearly closed view keeps up with a closed one, or the coarser groups would hide its own.
    If no views agree, none is a weak echo of another, and any clear groups are enough for that.
    """
    closed = np.interp(found, _CLOSED, (0, 1)).astype(np.float32)
    nearly = np.interp(found, _NEARLY if views_agree else _GROUPED, (0, 1)).astype(np.float32)
    return np.maximum(closed, closed.max(axis=1, keepdims=True) * nearly)


def view_closures(view: View, lists: np.ndarray, own_order: np.ndarray, seed: int) -> np.ndarray:
    """How closed the group around each sample is.

    `lists` are the view's, with its rows in `own_order`.
    """
    n, preparation = len(lists), preparation_of(view)
    is_mixed = preparation is not None and preparation.scaling == "gower"
    if view.holds_features and (is_mixed or view.matrix.shape[1] < _MIN_FEATURES):
        return np.zeros(n, np.float32)
    is_free = ~is_tied(search(view))[own_order]
    drawn = np.random.default_rng(seed).permutation(n)[:_SUBSAMPLE]
    of_each = closures(lists, np.arange(n)) if n <= _MAX_CLOSED_ALONE else None
    typical = closures(lists, drawn) if of_each is None else of_each[drawn]
    if n > _SUBSAMPLE and view.kind != "neighbors":
        few = search(view.among(own_order[drawn]), seed=seed).positions
        typical = np.maximum(typical, closures(few, np.arange(len(few))))
    found = np.full(n, np.mean(typical * is_free[drawn]))
    if of_each is not None:
        own = np.append(of_each * is_free, 0)
        around = (own[:-1] + own[lists[:, :_SMOOTHED_RANKS]].sum(axis=1)) / (_SMOOTHED_RANKS + 1)
        found = np.maximum(found, around)
    return found


def coherences(
    views: Sequence[Rankings], weights: np.ndarray, n_neighbors: int, seed: int
) -> np.ndarray:
    """A factor of at most 1 for each sample and view: whether its neighbours there belong together.

    Signals smoothed over a first fusion point the same way within a group, so the mean direction
    of a sample's neighbours is short if they come from several.
    """
    n = len(weights)
    heads = [view._replace(lists=[x[:, :_JUDGED_RANKS] for x in view.lists]) for view in views]
    evidence = summed_evidence(heads, weights, n_neighbors)
    if any(len(view.rows) < n for view in views):
        lists = largest_entries(evidence, _JUDGED_RANKS)[0]
        say = sparse.diags_array(say_of(weights.sum(axis=1), lists))
        evidence = (say @ evidence @ say).tocsr()
    steps = probing_steps(evidence)
    signals = smoothed_signals(steps, _MIXING_STEPS, seed)
    signals /= np.linalg.norm(signals, axis=1, keepdims=True).clip(1e-30)
    found = np.ones(weights.shape, np.float32)
    for number, view in enumerate(heads):
        nearest = renumbered(view.lists[0][:, : max(n_neighbors, _MIN_RANKS)], view.rows)
        means = product(rows_summing_to_one(as_sparse(nearest, np.ones(1), n)), signals)
        lengths = np.linalg.norm(means, axis=1)
        if (typical := np.quantile(lengths, _TYPICAL)) > 0:
            found[view.rows, number] = (lengths / typical).clip(0.01, 1) ** 2
    return found
