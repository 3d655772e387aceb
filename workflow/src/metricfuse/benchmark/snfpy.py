"""Time a whole CrDP fit beside a whole snfpy fit: same input, process and threads."""

from collections.abc import Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.utils import check_array
from threadpoolctl import threadpool_limits

from metricfuse.benchmark.timing import median_seconds
from metricfuse.distances.pairwise import pairwise_distances
from metricfuse.errors import InputError
from metricfuse.fusion.crdp import CrossDiffusion
from metricfuse.parallel import thread_count

COLUMNS = ("samples", "method", "threads", "repeats", "seconds", "speedup")

_NEIGHBORS = 20
_STEPS = 20
_WARM_UP_SAMPLES = 300
_REPEAT_FOR_SECONDS = 30


def timing_rows(sizes: Sequence[int], seed: int) -> Iterator[list[object]]:
    """For each size and method, the median time of a fit, and snfpy's time divided by it."""
    if find_spec("snf") is None:
        raise InputError("the benchmark needs snfpy; run: pip install snfpy==0.2.2")
    methods = {"snfpy": fit_snfpy, "crdp": fit_crdp}
    threads = thread_count()
    with threadpool_limits(threads):
        for fit in methods.values():
            fit(synthetic_views(_WARM_UP_SAMPLES, seed))
        for size in sizes:
            views = synthetic_views(size, seed)
            times = {
                name: median_seconds(partial(fit, views), _REPEAT_FOR_SECONDS)
                for name, fit in methods.items()
            }
            for name, (seconds, repeats) in times.items():
                speedup = times["snfpy"][0] / seconds
                yield [size, name, threads, repeats, f"{seconds:.4g}", f"{speedup:.1f}"]


def synthetic_views(n_samples: int, seed: int) -> list[np.ndarray]:
    """The distances in two noisy 64-dimensional views of ten classes, in random order."""
    random = np.random.default_rng(seed)
    classes = random.integers(10, size=n_samples)
    return [
        pairwise_distances(
            random.normal(scale=0.5, size=(10, 64))[classes] + random.normal(size=(n_samples, 64))
        )
        for _ in range(2)
    ]


def fit_crdp(views: Sequence[np.ndarray]) -> np.ndarray:
    return CrossDiffusion(_NEIGHBORS, n_iter=_STEPS, metric="precomputed").fit(views).affinity_


def fit_snfpy(views: Sequence[np.ndarray]) -> np.ndarray:
    from snf import compute

    # snfpy passes a keyword that scikit-learn has renamed. Mending that one call lets both
    # methods share one NumPy and one BLAS.
    def renamed(array: Any, force_all_finite: bool = True, **options: Any) -> Any:
        return check_array(array, ensure_all_finite=force_all_finite, **options)

    with patch.object(compute, "check_array", renamed):
        affinities = [compute.affinity_matrix(view, K=_NEIGHBORS) for view in views]
        return compute.snf(affinities, K=_NEIGHBORS, t=_STEPS)
