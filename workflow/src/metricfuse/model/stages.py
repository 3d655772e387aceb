"""From a job's views to its model and tables."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from metricfuse._core.errors import InputError
from metricfuse._core.messages import collected_warnings, counted
from metricfuse.cluster.neighbor_graph import MOST_NEIGHBORS, Clustering
from metricfuse.graph.views import View
from metricfuse.io.model import Model, save_model
from metricfuse.io.reading.sources import parse_source
from metricfuse.model import planning as searching
from metricfuse.model import refits, tables
from metricfuse.model.diagnostics import Evidence
from metricfuse.model.job import FusionJob
from metricfuse.model.loading import Loaded
from metricfuse.neighbors.agreement import unrelated_views
from metricfuse.neighbors.search import searched, warn_of_recall
from metricfuse.own import geometry
from metricfuse.own.clusters import cluster_fusion
from metricfuse.own.methods import METHODS, MU, Fused
from metricfuse.own.neighbors import Neighbors


def fuse_views(
    loaded: Loaded,
    job: FusionJob,
    progress: Callable[[str], None],
    lists: Mapping[int, View] | None = None,
) -> tuple[Model, Evidence]:
    """`lists` holds the views, by number, that other jobs have searched already."""
    with collected_warnings() as warned:
        n = len(loaded.ids)
        reason = searching.engine_for(loaded, job)[1]
        job = searching.planned(loaded, job)
        tables.warn_of_formulas([*loaded.ids, *(view.name for view in loaded.views)])
        views = [view.partial for view in loaded.views]
        if n <= refits.MOST_SAMPLES:
            views = [geometry.with_distances(view) for view in views]

        lists = _as_lists(loaded, job, lists or {}, progress)
        inputs = [replace(view, view=lists.get(v, view.view)) for v, view in enumerate(views)]
        recalls = [getattr(partial.view, "recall", None) for partial in inputs]

        step = f"Fusing {counted(len(views), 'view')} of {n:,} samples by {job.method}"
        progress(f"{step}. {reason}" if reason else step)
        fused = METHODS[job.method].fuse(inputs, n, job)
        neighbors = Neighbors.from_similarities(fused.affinity, max(job.top, MOST_NEIGHBORS))
        # Dropping the matrix frees its memory for the next step.
        auto = fused.auto and replace(fused.auto, affinity=None)
        fused = replace(fused, affinity=None, auto=auto)
        k = min(auto.n_neighbors, n - 1) if auto else job.fixed_neighbors

        progress("Checking each view")
        width = min(MOST_NEIGHBORS, n - 1)
        alone = [geometry.nearest(view, n, width, k) for view in inputs]
        del lists, inputs
        view_neighbors = np.array([own.positions for own in alone])
        alone = [own._replace(positions=view_neighbors[v]) for v, own in enumerate(alone)]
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
        engine=job.engine,
        recalls=recalls,
    )
    return model, evidence


def write_results(folder: Path, model: Model, evidence: Evidence) -> None:
    """Everything that labels have no part in."""
    tables.write_samples(folder, model.ids, model.neighbors, model.ids, model.clusters, model.top)
    tables.write_views(folder, model, evidence)
    save_model(model, folder / "model.npz")


def _as_lists(
    loaded: Loaded, job: FusionJob, known: Mapping[int, View], progress: Callable[[str], None]
) -> dict[int, View]:
    """The lists of each view that is needed in no other form."""
    lists = dict(known)
    for number in searching.views_to_search(loaded, job):
        view = loaded.views[number]
        if number not in lists:
            progress(f"Searching for neighbours in {view.name}")
            lists[number] = searched(
                view.partial.view, **searching.search_settings(job), warn=False
            )
        warn_of_recall(lists[number], view.name)
    return lists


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
