"""From a job's views to its model and tables."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from metricfuse.clustering.neighbor_graph import MOST_NEIGHBORS, Clustering
from metricfuse.errors import InputError
from metricfuse.inputs.sources import parse_source
from metricfuse.memory import require_memory
from metricfuse.own import geometry, refits, tables
from metricfuse.own.agreement import unrelated_views
from metricfuse.own.clusters import cluster_fusion
from metricfuse.own.evidence import Evidence
from metricfuse.own.job import FusionJob
from metricfuse.own.loading import Loaded
from metricfuse.own.messages import collected_warnings, counted
from metricfuse.own.methods import METHODS, MU, Fused
from metricfuse.own.model import Model, save_model
from metricfuse.own.neighbors import Neighbors

_FEWEST_SAMPLES = 3
# For each listed neighbour: the fusion's list, and the graph made of it for clustering.
_BYTES_PER_NEIGHBOR = 40


def fuse_views(
    loaded: Loaded, job: FusionJob, progress: Callable[[str], None]
) -> tuple[Model, Evidence]:
    with collected_warnings() as warned:
        n = len(loaded.ids)
        job = _fitted_to(loaded, job)
        tables.warn_of_formulas([*loaded.ids, *(view.name for view in loaded.views)])
        views = [view.partial for view in loaded.views]
        if n <= refits.MOST_SAMPLES:
            views = [geometry.with_distances(view) for view in views]

        progress(f"Fusing {counted(len(views), 'view')} of {n:,} samples by {job.method}")
        fused = METHODS[job.method].fuse(views, n, job)
        neighbors = Neighbors.from_similarities(fused.affinity, max(job.top, MOST_NEIGHBORS))
        # Dropping the matrix frees its memory for the next step.
        auto = fused.auto and replace(fused.auto, affinity=None)
        fused = replace(fused, affinity=None, auto=auto)
        k = min(auto.n_neighbors, n - 1) if auto else job.fixed_neighbors

        progress("Finding each view's own neighbours")
        width = min(MOST_NEIGHBORS, n - 1)
        alone = [geometry.nearest(view, n, width, k) for view in views]
        view_neighbors = np.array([own.positions for own in alone])
        neighbors.top_up(list(view_neighbors))
        unrelated = _useless_views(loaded, alone, view_neighbors, fused)

        progress("Clustering")
        twins = np.unique([own.originals for own in alone], axis=1, return_inverse=True)[1].ravel()
        found = cluster_fusion(fused, neighbors, views, twins, job.clusters, job.seed)
        _warn_of_clusters(found, job.clusters)

        progress("Checking the result")
        other_counts = refits.other_neighbor_counts(
            views, replace(job, n_neighbors=k), neighbors.positions, found.labels, twins
        )
        held_out = refits.held_out_views(views, n, job)

    weights = auto.verdict.weights.tolist() if auto else [1 / len(views)] * len(views)
    model = Model(
        ids=loaded.ids,
        sources=[parse_source(source.file).stem for source in job.views],
        views=[
            view.fitted(weight, own.scales)
            for view, weight, own in zip(loaded.views, weights, alone, strict=True)
        ],
        neighbors=neighbors,
        clusters=found.labels.astype(np.int32),
        method=job.method,
        n_neighbors=k,
        mu=MU,
        top=job.top,
        descriptors=loaded.descriptors(),
    )
    evidence = Evidence(
        view_neighbors=view_neighbors,
        entry=loaded.pinned(job).entry(),
        warnings=[*loaded.warnings, *warned],
        notes=loaded.notes,
        convergence=list(fused.convergence),
        gaps=list(found.gaps.values()),
        suggested=found.suggested,
        is_clear=found.is_clear,
        stability=found.stability,
        unrelated=unrelated,
        other_neighbor_counts=other_counts,
        held_out_views=held_out,
        images=loaded.images(),
    )
    return model, evidence


def write_results(folder: Path, model: Model, evidence: Evidence) -> None:
    """Everything that labels have no part in."""
    tables.write_samples(folder, model.ids, model.neighbors, model.ids, model.clusters, model.top)
    tables.write_views(folder, model, evidence)
    save_model(model, folder / "model.npz")


def _fitted_to(loaded: Loaded, job: FusionJob) -> FusionJob:
    """Refuse a job that cannot be done, before any n x n work, and lower K if need be."""
    n, n_views, method = len(loaded.ids), len(loaded.views), METHODS[job.method]
    smallest = min(loaded.views, key=lambda view: len(view.partial.rows))
    if len(smallest.partial.rows) < _FEWEST_SAMPLES:
        raise InputError(
            f"{smallest.name} holds {counted(len(smallest.partial.rows), 'sample')}, "
            f"and a view needs at least {_FEWEST_SAMPLES}"
        )
    if job.clusters and job.clusters > n:
        raise InputError(f"{n} samples cannot form {job.clusters} clusters")
    if n_views < method.fewest_views:
        raise InputError(f"{job.method} needs at least {method.fewest_views} views, got {n_views}")
    complete = len(smallest.partial.rows) == n
    listed = _BYTES_PER_NEIGHBOR * n * min(max(job.top, MOST_NEIGHBORS), n)
    require_memory(
        method.bytes_needed(n, n_views, complete=complete) + listed,
        f"fusing {counted(n_views, 'view')} of {n:,} samples by {job.method}",
    )
    if job.n_neighbors is None and method.chooses_neighbors:
        return job
    if job.fixed_neighbors < n:
        return replace(job, n_neighbors=job.fixed_neighbors)
    # With K near n, every sample would diffuse to every other, and all structure would wash out.
    lowered = max(n // 3, 2)
    warnings.warn(
        f"K = {job.fixed_neighbors} is too many for {n} samples; using {lowered}", stacklevel=2
    )
    return replace(job, n_neighbors=lowered)


def _useless_views(
    loaded: Loaded, alone: list[geometry.Nearest], view_neighbors: np.ndarray, fused: Fused
) -> list[int]:
    """Warn of them, and return those that agree with no other."""
    constant = [
        view.name
        for view, own in zip(loaded.views, alone, strict=True)
        if np.ptp(own.originals[view.partial.rows]) == 0
    ]
    if len(constant) == len(alone):
        raise InputError("all samples are identical, so there is nothing to fuse")
    for name in constant:
        warnings.warn(f"all samples are identical in {name}; leave it out", stacklevel=2)
    varied = [number for number, view in enumerate(loaded.views) if view.name not in constant]
    if fused.auto and len(varied) > 1:
        unrelated = [number for number in varied if number in fused.auto.verdict.discordant]
    else:
        unrelated = [varied[place] for place in unrelated_views(view_neighbors[varied])]
    for number in unrelated:
        warnings.warn(
            f"{loaded.views[number].name} agrees with no other view beyond chance; "
            "check that its rows carry the right IDs",
            stacklevel=2,
        )
    return unrelated


def _warn_of_clusters(found: Clustering, asked: int | None) -> None:
    n_clusters = int(found.labels.max()) + 1
    if asked and n_clusters < asked:
        message = f"too many samples are identical to form {asked} clusters; there are {n_clusters}"
        warnings.warn(message, stacklevel=2)
    if found.n_pieces > 1:
        message = f"the fused graph falls into {found.n_pieces} separate pieces"
        if found.n_pieces > n_clusters:
            message += (
                f"; to make {counted(n_clusters, 'cluster')}, small ones joined their nearest"
            )
        warnings.warn(f"{message}. A larger K may link them", stacklevel=2)
