"""Cross diffusion and the sum as plain functions, which start faster than an estimator.

Each returns the arrays that the workflow stores, `affinity` among them.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from metricfuse.fusion import exact
from metricfuse.graph.views import View, checked_views, usable_neighbors
from metricfuse.memory import require_memory


def crdp(
    views: Sequence[Any], metric: str | Sequence[str], **settings: Any
) -> dict[str, np.ndarray]:
    affinity, convergence = cross_diffusion(checked_views(views, metric)[0], **settings)
    return {"affinity": affinity, "convergence": convergence}


def cross_diffusion(
    views: Sequence[View], n_neighbors: int = 20, mu: float = 0.36, eta: float = 1, n_iter: int = 20
) -> tuple[np.ndarray, np.ndarray]:
    """The fused affinities, and equation 7 after each step."""
    n = views[0].n_samples
    distance_bytes = 8 * n**2 * any(view.holds_features for view in views)
    require_memory(exact.bytes_needed(n, len(views)) + distance_bytes, f"fusing {n:,} samples")
    n_neighbors = usable_neighbors(n_neighbors, n)
    builders = [partial(view.graph, n_neighbors, mu) for view in views]
    return exact.cross_diffuse(builders, n, eta, n_iter)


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
