"""AdaAM and LPP for the workflow. Each returns the n x c embedding on which k-means runs.

`new` holds samples that take no part in the fit. Their rows follow those of `features`.
"""

from typing import Any, Literal

import numpy as np

from metricfuse._core.errors import InputError, naming
from metricfuse._core.parameters import require_integer
from metricfuse.projection.adaam import DEFAULT_AFFINITY_WEIGHT, DEFAULT_SPARSITY, AdaAM
from metricfuse.projection.base import LinearProjection
from metricfuse.projection.lpp import LocalityPreservingProjection
from metricfuse.projection.scatter import DEFAULT_RIDGE


def adaam(
    features: Any,
    n_clusters: int,
    *,
    seed: int,
    new: Any = None,
    n_neighbors: int | None = None,
    sparsity: float | Literal["auto"] = DEFAULT_SPARSITY,
    affinity_weight: float | Literal["auto"] = DEFAULT_AFFINITY_WEIGHT,
    ridge: float = DEFAULT_RIDGE,
    reading: Literal["cosine", "literal"] = "cosine",
) -> np.ndarray:
    """Project with `AdaAM`."""
    model = AdaAM(
        n_clusters,
        n_neighbors=n_neighbors,
        sparsity=sparsity,
        affinity_weight=affinity_weight,
        ridge=ridge,
        reading=reading,
        random_state=seed,
    )
    return embed(model.fit(features), features, new)


def knn(
    features: Any,
    n_clusters: int,
    *,
    seed: int,
    new: Any = None,
    n_neighbors: int | None = None,
    ridge: float = DEFAULT_RIDGE,
) -> np.ndarray:
    """The slides' k-NN baseline: LPP on the heat kernel. Nothing in it needs the seed."""
    require_cluster_count(n_clusters, features)
    model = LocalityPreservingProjection(n_clusters, n_neighbors=n_neighbors, ridge=ridge)
    return embed(model.fit(features), features, new)


def embed(model: LinearProjection, features: Any, new: Any) -> np.ndarray:
    fitted = np.asarray(model.transform(features))
    if new is None:
        return fitted
    with naming("new"):
        return np.vstack([fitted, model.transform(new)])


def require_cluster_count(n_clusters: int, features: Any) -> None:
    require_integer("n_clusters", n_clusters, 1)
    n_samples = np.shape(features)[0]
    if n_clusters > n_samples:
        raise InputError(f"n_clusters={n_clusters} is more than the {n_samples} samples")
