"""Cross diffusion and the sum as plain functions, which start faster than an estimator.

Each returns the arrays that the workflow stores, `affinity` among them.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from metricfuse.fusion.crdp import exact
from metricfuse.fusion.engines import MOST_EXACT_CRDP, choose_engine, engine_and_reason
from metricfuse.fusion.partial import PartialView
from metricfuse.graph.views import View, checked_views, usable_neighbors


def crdp(views: Sequence[Any], metric: str | Sequence[str], **settings: Any) -> dict[str, Any]:
    affinity, convergence, _ = cross_diffusion(checked_views(views, metric)[0], **settings)
    return {"affinity": affinity, "convergence": convergence}


def cross_diffusion(
    views: Sequence[View],
    n_neighbors: int = 20,
    mu: float = 0.36,
    eta: float = 1,
    n_iter: int = 20,
    engine: str = "auto",
) -> tuple[Any, np.ndarray, str]:
    """The fused affinities, equation 7 after each step, and the engine that made them."""
    n = views[0].n_samples
    n_neighbors = usable_neighbors(n_neighbors, n)
    distance_bytes = 4 * n**2 * any(view.holds_features for view in views)
    exact_bytes = exact.bytes_needed(n, len(views)) + distance_bytes
    choose = partial(
        choose_engine, n_samples=n, exact_bytes=exact_bytes, most_exact=MOST_EXACT_CRDP
    )
    if engine_and_reason(engine, n, exact_bytes, MOST_EXACT_CRDP)[0] == "exact":
        choose(engine, sparse_bytes=0)
        builders = [partial(view.graph, n_neighbors, mu) for view in views]
        return *exact.cross_diffuse(builders, n, eta, n_iter), "exact"

    # Slow to import, and most jobs never need them.
    from metricfuse.fusion.crdp.sparse.engine import bytes_needed, cross_diffuse
    from metricfuse.fusion.crdp.sparse.weights import list_length
    from metricfuse.neighbors.search import search_cost

    search_bytes = max(search_cost(view, list_length(n_neighbors))[0] for view in views)
    choose(engine, sparse_bytes=bytes_needed(n, len(views), n_neighbors, n_iter, search_bytes))
    whole = [PartialView(view, np.arange(n)) for view in views]
    return *cross_diffuse(whole, n, n_neighbors, mu, eta, n_iter), "sparse"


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
