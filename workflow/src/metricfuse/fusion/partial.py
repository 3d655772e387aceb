"""Views that lack some samples: each borrows the similarities it lacks from the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metricfuse._core.parallel import blocks
from metricfuse.graph.views import View

_ROWS_PER_BLOCK = 256
_TINY = float(np.finfo(np.float32).tiny)


@dataclass(frozen=True)
class PartialView:
    view: View
    rows: np.ndarray  # for each of its samples, the position among all samples; ascending
    is_euclidean: bool = False  # also after its features have been replaced by their distances


def completed_views(
    views: Sequence[PartialView], n_samples: int, n_neighbors: int, mu: float
) -> list[View]:
    """Views of all samples, fit for any fusion method. Complete input is returned as it is.

    A pair that a view lacks gets its mean similarity in the views that hold it, and zero if none
    does. Each view's similarities are counted in units of its typical similarity between
    neighbours, or the views with the widest kernels would speak for all.
    """
    if all(len(partial.rows) == n_samples for partial in views):
        return [partial.view for partial in views]
    matrices = [np.zeros((n_samples, n_samples), np.float32) for _ in views]
    present = np.zeros((n_samples, len(views)), np.float32)
    units = []
    for number, (partial, matrix) in enumerate(zip(views, matrices, strict=True)):
        graph = partial.view.graph(min(n_neighbors, len(partial.rows) - 1), mu)
        matrix[np.ix_(partial.rows, partial.rows)] = graph.weights
        present[partial.rows, number] = 1
        others = graph.neighbors[:, 1:] if graph.neighbors.shape[1] > 1 else graph.neighbors
        units.append(float(np.take_along_axis(graph.weights, others, axis=1).mean()) or 1.0)
        del graph

    for rows in blocks(n_samples, _ROWS_PER_BLOCK):
        borrowed = sum(
            matrix[rows] / np.float64(unit) for matrix, unit in zip(matrices, units, strict=True)
        ) / np.maximum(present[rows] @ present.T, 1)
        for matrix, unit, has in zip(matrices, units, present.T, strict=True):
            filling = np.minimum(borrowed * unit, 1)
            filling[filling < _TINY] = 0
            np.copyto(matrix[rows], filling, where=np.outer(has[rows], has) == 0)
    for matrix, has in zip(matrices, present.T, strict=True):
        absent = np.flatnonzero(has == 0)
        matrix[absent, absent] = 1
    return [View(matrix, "similarity") for matrix in matrices]
