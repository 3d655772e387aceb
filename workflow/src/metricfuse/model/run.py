"""From a job's prepared views to its model, and to what the report says of it."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from metricfuse._core.errors import InputError
from metricfuse._core.messages import collected_warnings
from metricfuse.cluster.stage import Clustering, Count, check_cluster_count
from metricfuse.data.view import ViewSet
from metricfuse.fusion.planning import MIN_LISTED, FusionPlan, plan_fusion
from metricfuse.io.model import Model
from metricfuse.io.reading.sources import stem_and_key
from metricfuse.model import refits
from metricfuse.model.config import descriptors_of, pinned_entry
from metricfuse.model.diagnostics import Diagnostics
from metricfuse.model.job import FusionJob
from metricfuse.model.stages import Fit, fit
from metricfuse.model.tables import warn_of_formulas
from metricfuse.neighbors.order import duplicates
from metricfuse.neighbors.search import search


def plan_job(views: ViewSet, job: FusionJob, *, check_memory: bool = True) -> FusionPlan:
    """Refuses a job that cannot be done, before any long step."""
    check_cluster_count(job.clusters, views.n_samples)
    wanted: dict[str, Any] = {"seed": job.seed, "top": job.top, "all_pairs": False}
    return plan_fusion(job.fuses_by, job.settings, views, check_memory=check_memory, **wanted)


def run_job(
    views: ViewSet, job: FusionJob, progress: Callable[[str], None]
) -> tuple[Model, Diagnostics]:
    with collected_warnings() as warned:
        plan = plan_job(views, job)
        warn_of_formulas([*views.ids, *(view.name for view in views)])
        constant = constant_views(views)
        if len(constant) == len(views):
            raise InputError("all samples are identical, so there is nothing to fuse")
        fitted = fit(views, plan, job.clusters, progress, neighbors_only=job.neighbors_only)
        unrelated = warn_of_views(fitted, constant)
        _warn_of_clusters(fitted.clustering, job.clusters)
        other_counts, held_out = [], []
        if not job.neighbors_only:
            progress("Checking the result")
            other_counts = refits.other_neighbor_counts(fitted, plan)
            held_out = refits.held_out_views(views, plan)

    model = replace(
        fitted.model,
        method=job.method_name,
        top=job.top,
        is_clustered=not job.neighbors_only,
        sources=tuple(source.name or stem_and_key(source.file)[0] for source in job.views),
        descriptors=descriptors_of(views),
    )
    width, clustering = min(MIN_LISTED, views.n_samples - 1), fitted.clustering
    return model, Diagnostics(
        view_neighbors=np.array([views.lists(view, width) for view in fitted.views]),
        entry=pinned_entry(job, views, plan),
        warnings=[*views.warnings, *warned],
        notes=list(views.notes),
        convergence=list(fitted.fusion.convergence),
        evidence=list(clustering.evidence.items()),
        suggested=clustering.suggested,
        sample_weights=fitted.fusion.sample_weights,
        stability=None if job.neighbors_only else clustering.stability,
        unrelated=unrelated,
        other_neighbor_counts=other_counts,
        held_out_views=held_out,
        images=_images(views),
        engine=plan.engine,
        recalls=[search(view).recall for view in fitted.views],
    )


def constant_views(views: ViewSet) -> list[int]:
    return [v for v in range(len(views)) if not duplicates(views.select([v])).any()]


def warn_of_views(fitted: Fit, constant: list[int]) -> list[int]:
    """Warn of useless views, and return those that agree with no other."""
    views = fitted.views
    for number in constant:
        warnings.warn(
            f"all samples are identical in {views[number].name}; leave it out", stacklevel=3
        )
    unrelated = [number for number in fitted.fusion.agreement.unrelated() if number not in constant]
    for number in unrelated:
        warnings.warn(
            f"{views[number].name} agrees with no other view beyond chance; "
            "check that its rows carry the right IDs",
            stacklevel=3,
        )
    return unrelated


def _warn_of_clusters(found: Clustering, asked: Count) -> None:
    n_clusters = int(found.labels.max()) + 1
    asked = asked[0] if isinstance(asked, range) else asked
    if asked and n_clusters < asked:
        message = f"too many samples are identical to form {asked} clusters; there are {n_clusters}"
        warnings.warn(message, stacklevel=2)


def _images(views: ViewSet) -> list[str | None] | None:
    """An image file for each sample that has one, if any has."""
    files: dict[str, str] = {}
    for view in reversed(views):
        files |= zip(view.ids, map(str, view.images or ()), strict=False)
    return [files.get(sample) for sample in views.ids] if files else None
