"""The workflow's fusion methods. Each returns the arrays to store, `affinity` among them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from metricfuse.fusion.crdp import CrossDiffusion
from metricfuse.graph.views import checked_views, usable_neighbors


def crdp(views: Sequence[Any], metric: Sequence[str], **settings: Any) -> dict[str, np.ndarray]:
    fitted = CrossDiffusion(metric=metric, **settings).fit(views)
    return {"affinity": fitted.affinity_, "convergence": fitted.convergence_}


def mean_similarity(
    views: Sequence[Any], metric: str | Sequence[str], *, n_neighbors: int = 20, mu: float = 0.36
) -> dict[str, np.ndarray]:
    """The paper's baseline, called the sum: the mean of the views' matrices W."""
    checked, _ = checked_views(views, metric)
    n = checked[0].n_samples
    n_neighbors = usable_neighbors(n_neighbors, n)
    total = np.zeros((n, n), np.float32)
    for view in checked:
        total += view.graph(n_neighbors, mu).weights
    return {"affinity": total / len(checked)}
