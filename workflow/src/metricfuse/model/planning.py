"""Plan a job once its files are read: K, the engine, its memory, and which views to search."""

import warnings
from dataclasses import replace
from typing import Any

from metricfuse._core.errors import InputError
from metricfuse._core.memory import require_memory
from metricfuse._core.messages import counted
from metricfuse.cluster.neighbor_graph import MOST_NEIGHBORS
from metricfuse.data.lists import LIST_LENGTH
from metricfuse.fusion.engines import engine_and_reason
from metricfuse.model.job import FusionJob
from metricfuse.model.loading import Loaded
from metricfuse.model.refits import MOST_SAMPLES
from metricfuse.neighbors.search import search_cost
from metricfuse.own.methods import METHODS

_FEWEST_SAMPLES = 3
# For each listed neighbour: the fusion's list, and the graph made of it for clustering.
_BYTES_PER_NEIGHBOR = 40


def planned(loaded: Loaded, job: FusionJob, *, check_memory: bool = True) -> FusionJob:
    """Refuse a job that cannot be done, before any long step; settle its engine, and lower K."""
    _refuse_impossible(loaded, job)
    job = replace(job, engine=engine_for(loaded, job, check_memory=check_memory)[0])
    n, method = len(loaded.ids), METHODS[job.method]
    if check_memory:
        advice = ""
        if job.engine == "exact":
            advice = "the sparse engine" if method.most_exact else "the method auto or crdp"
            advice = f" ({advice} needs far less)"
        task = f"fusing {counted(len(loaded.views), 'view')} of {n:,} samples by {job.method}"
        require_memory(bytes_needed(loaded, job), task + advice)
    if (job.n_neighbors is None and method.chooses_neighbors) or job.fixed_neighbors < n:
        return job if method.chooses_neighbors else replace(job, n_neighbors=job.fixed_neighbors)
    # With K near n, every sample would diffuse to every other, and all structure would wash out.
    lowered = max(n // 3, 2)
    warnings.warn(
        f"K = {job.fixed_neighbors} is too many for {n} samples; using {lowered}", stacklevel=2
    )
    return replace(job, n_neighbors=lowered)


def engine_for(loaded: Loaded, job: FusionJob, *, check_memory: bool = True) -> tuple[str, str]:
    """The engine, and a sentence that says why; that is empty for a method with no choice."""
    most_exact = METHODS[job.method].most_exact
    if most_exact is None:
        return "exact", ""
    exact_bytes = bytes_needed(loaded, replace(job, engine="exact"))
    return engine_and_reason(
        job.engine, len(loaded.ids), exact_bytes, most_exact, check_memory=check_memory
    )


def bytes_needed(loaded: Loaded, job: FusionJob) -> float:
    """The peak of a planned job, beside its loaded views."""
    n, method = len(loaded.ids), METHODS[job.method]
    views = [view.partial for view in loaded.views]
    listed = _BYTES_PER_NEIGHBOR * n * min(max(job.top, MOST_NEIGHBORS), n)
    complete = all(len(view.rows) == n for view in views)
    if job.engine == "exact":
        return method.bytes_needed(n, len(views), complete=complete) + listed
    searching = max(search_cost(partial.view, list_length(job))[0] for partial in views)
    lists = 8 * n * list_length(job) * len(views)
    return lists + max(searching, method.sparse_bytes(n, len(views), job, complete), listed)


def views_to_search(loaded: Loaded, job: FusionJob) -> list[int]:
    """The views that a planned job needs only as lists, of `list_length` entries each."""
    takes_lists = job.engine == "sparse" or job.method == "auto"
    if not takes_lists or len(loaded.ids) <= MOST_SAMPLES:
        return []
    return [v for v, view in enumerate(loaded.views) if view.partial.view.metric != "neighbors"]


def list_length(job: FusionJob) -> int:
    if job.method == "auto":
        return max(LIST_LENGTH, job.fixed_neighbors)
    return max(LIST_LENGTH, 2 * job.fixed_neighbors, job.top)


def search_settings(job: FusionJob) -> dict[str, Any]:
    """For `searched` or `search_part`."""
    return {"count": list_length(job), "seed": job.seed, "exact": job.engine == "exact"}


def _refuse_impossible(loaded: Loaded, job: FusionJob) -> None:
    n, n_views, fewest_views = len(loaded.ids), len(loaded.views), METHODS[job.method].fewest_views
    smallest = min(loaded.views, key=lambda view: len(view.partial.rows))
    if len(smallest.partial.rows) < _FEWEST_SAMPLES:
        raise InputError(
            f"{smallest.name} holds {counted(len(smallest.partial.rows), 'sample')}, "
            f"and a view needs at least {_FEWEST_SAMPLES}"
        )
    if job.clusters and job.clusters > n:
        raise InputError(f"{n} samples cannot form {job.clusters} clusters")
    if n_views < fewest_views:
        raise InputError(f"{job.method} needs at least {fewest_views} views, got {n_views}")
