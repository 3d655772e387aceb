"""What a fusion method gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from metricfuse._core.arrays import Matrix


@dataclass(frozen=True, eq=False)
class Fusion:
    """A method may also return `affinity` alone."""

    affinity: Matrix  # n x n, dense or sparse; row i ranks the other samples for sample i
    distances: np.ndarray | None = None  # if these rank the samples instead
    convergence: Sequence[float] = ()
    # `run_method` fills in those of the following that a method does not find itself.
    n_neighbors: int = 0  # K
    weights: Any = None  # an array, with one for each view; they sum to 1
    agreement: Any = None  # the views' `Agreement`
    graph: Any = None  # the `WalkGraph` that is clustered
    neighbors: Any = None  # the `NeighborGraph` of each sample's best
    sample_weights: Any = None  # samples x views, if they differ between samples
