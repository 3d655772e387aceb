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
from metricfuse.model import cautions, verdicts
from metricfuse.model.config import descriptors_of, pinned_entry
from metricfuse.model.diagnostics import Diagnostics
from metricfuse.model.held_out import held_out_views
from metricfuse.model.job import FusionJob
from metricfuse.model.novelty import reference_of
from metricfuse.model.profiles import cluster_moments, view_markers
from metricfuse.model.stages import Fit, fit
from metricfuse.model.tables import warn_of_formulas
from metricfuse.neighbors.layout import map_of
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
        constant = cautions.constant_views(views)
        if len(constant) == len(views):
            raise InputError("all samples are identical, so there is nothing to fuse")
        fitted = fit(views, plan, job.clusters, progress, neighbors_only=job.neighbors_only)
        _, unrelated = cautions.warn_of_views(fitted, constant)
        _warn_of_clusters(fitted.clustering, job.clusters)
        reference, found = _described(fitted)
        if not job.neighbors_only:
            progress("Checking the result")
            found |= _judged(fitted, plan)
            size = views.n_samples / fitted.model.n_clusters
            reference["map"] = map_of(fitted.model.neighbors.positions, plan.seed, size)
        features = [marker["feature"] for marker in found["markers"]]
        warn_of_formulas([*views.ids, *(view.name for view in views), *features])

    model = replace(
        fitted.model,
        method=job.method_name,
        top=job.top,
        sources=tuple(source.name or stem_and_key(source.file)[0] for source in job.views),
        descriptors=descriptors_of(views),
        is_clustered=not job.neighbors_only,
        batches=tuple(sorted(set(views.batches or ()))),
        reference=reference,
    )
    width = min(MIN_LISTED, views.n_samples - 1)
    return model, Diagnostics(
        view_neighbors=np.array([views.lists(view, width) for view in fitted.views]),
        entry=pinned_entry(job, views, plan),
        warnings=[*views.warnings, *warned],
        notes=list(views.notes),
        unrelated=unrelated,
        engine=plan.engine,
        recalls=[search(view).recall for view in fitted.views],
        sample_weights=fitted.fusion.sample_weights,
        **found,
    )


def _described(fitted: Fit) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The reference for new samples, and the markers. Both rest on the clusters' means."""
    reference: dict[str, np.ndarray] = {}
    clusters, markers, heat_maps, described = fitted.model.clusters, [], [], set()
    for number, view in enumerate(fitted.views):
        moments = None if view.measured is None else cluster_moments(view, clusters)
        own = reference_of(view, moments, clusters)
        reference |= {f"view{number}/{key}": array for key, array in own.items()}
        if moments is not None and view.table not in described:
            rows, heat_map = view_markers(view, moments, clusters)
            markers += rows
            heat_maps += [heat_map] if heat_map else []
            described.add(view.table)
    markers.sort(key=lambda row: (row["cluster"], -abs(row["effect_size"])))
    return reference, {"markers": markers, "heat_maps": heat_maps}


def _judged(fitted: Fit, plan: FusionPlan) -> dict[str, Any]:
    views, clustering = fitted.views, fitted.clustering
    structure, valley = verdicts.structure_of(fitted, plan.seed)
    if structure.answer != "clusters":
        cautions.warn_of_lost_groups(views)
    associations = cautions.technical_associations(views, clustering.labels)
    for message in cautions.confounders(associations):
        warnings.warn(message, stacklevel=2)
    can_judge = fitted.fusion.agreement.has_any()
    held_out = held_out_views(views, fitted.model.weights, plan) if can_judge else []
    return {
        "suggested": clustering.suggested,
        "stability": clustering.stability,
        "evidence": list(clustering.evidence.items()),
        "structure": structure,
        "valley": valley,
        "helped": verdicts.help_without_labels(fitted, structure.answer, held_out),
        "held_out_views": held_out,
        "associations": associations,
    }


def _warn_of_clusters(found: Clustering, asked: Count) -> None:
    n_clusters = int(found.labels.max()) + 1
    asked = asked[0] if isinstance(asked, range) else asked
    if asked and n_clusters < asked:
        message = f"too many samples are identical to form {asked} clusters; there are {n_clusters}"
        warnings.warn(message, stacklevel=2)
