"""The CrDP paper's rivals, as fusion methods of the workflow."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from metricfuse._core.errors import InputError
from metricfuse._core.memory import require_memory
from metricfuse.fusion.bayesian_cotraining import bayesian_cotraining
from metricfuse.fusion.cotransduction import cotransduction
from metricfuse.fusion.crdp.method import mean_similarity
from metricfuse.fusion.diffusion_maps import diffusion_maps
from metricfuse.graph.views import checked_views, usable_neighbors


def _on_graphs(
    fuse: Callable[..., np.ndarray],
    views: Sequence[Any],
    metric: str | Sequence[str],
    *,
    n_neighbors: int = 20,
    mu: float = 0.36,
    **settings: Any,
) -> dict[str, np.ndarray]:
    checked, _ = checked_views(views, metric)
    n = checked[0].n_samples
    require_memory(4 * n**2 * len(checked), f"the graphs of {n:,} samples")
    n_neighbors = usable_neighbors(n_neighbors, n)
    return {"affinity": fuse([view.graph(n_neighbors, mu) for view in checked], **settings)}


def summed(
    views: Sequence[Any], metric: str | Sequence[str], *, of: str = "similarities", **settings: Any
) -> dict[str, np.ndarray]:
    """The mean of the W, as in the paper, or of the distances, each divided by its own mean."""
    if of == "similarities":
        return mean_similarity(views, metric, **settings)
    checked, _ = checked_views(views, metric)
    if any(view.metric != "precomputed" for view in checked):
        raise InputError("a sum of distances needs distances in every view")
    total = sum(view.matrix / (view.matrix.mean() or 1) for view in checked)
    return {"affinity": np.asarray(1 / (1 + total / len(checked)), np.float32)}


dm = partial(_on_graphs, diffusion_maps)
cot = partial(_on_graphs, cotransduction)
bco = partial(_on_graphs, bayesian_cotraining)
