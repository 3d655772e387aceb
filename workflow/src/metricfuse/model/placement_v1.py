"""The first step of a new sample in a model of version 1, by the rule it was saved with."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from metricfuse.data.lists import as_sparse
from metricfuse.data.view import View
from metricfuse.distances.pairwise import pairwise_distances
from metricfuse.io.model import Model
from metricfuse.neighbors.exact import search_blocks
from metricfuse.neighbors.search import search
from metricfuse.neighbors.sparse_rows import rows_summing_to_one
from metricfuse.neighbors.top_k import most_similar


def first_steps(model: Model, new: Mapping[int, View], n_new: int) -> sparse.csr_array:
    """To the K most similar in each view, by the heat kernel."""
    steps = sparse.csr_array((n_new, len(model.ids)))
    for number, view in new.items():
        entries = rows_summing_to_one(_similarities(view, number, model)).tocoo()
        places = (view.rows[entries.row], model.views[number].rows[entries.col])
        # A view without weight still places the samples that have no other.
        weight = max(model.weights[number], 1e-9)
        steps += sparse.csr_array((weight * entries.data, places), steps.shape)
    return rows_summing_to_one(steps)


def _similarities(view: View, number: int, model: Model) -> sparse.csr_array:
    fitted, scales = model.views[number], model.scales[number]
    k, n = min(model.n_neighbors, fitted.n_samples), fitted.n_samples
    if view.kind == "neighbors":
        lists = search(view).positions[:, :k]
        return as_sparse(lists, np.exp(-np.arange(1, lists.shape[1] + 1) / k), n)
    parts, own_scales = [], search(view).scales(k)
    for rows in search_blocks(view.n_samples, n):
        block = view.matrix[rows]
        if view.holds_features:
            block = pairwise_distances(block, fitted.matrix, metric=str(fitted.metric))
        if scales is not None and own_scales is not None:
            ratios = 2 * block / np.maximum(own_scales[rows, None] + scales, 1e-300)
            with np.errstate(over="ignore"):
                block = np.exp(-(ratios**2) / model.mu)
        parts.append(most_similar(block, k, square=False).as_matrix(n))
    return sparse.vstack(parts, "csr")
