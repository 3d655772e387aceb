"""The stages of a fusion, in order.

The command and `metricfuse.fuse` call `run`. The workflow calls its two halves in separate jobs,
and the estimators call `fit`. `api.writing` writes what they find.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path

from metricfuse._core.memory import available_memory
from metricfuse._core.messages import Tell, collected_warnings, quiet
from metricfuse._core.parallel import side_by_side
from metricfuse._core.spill import LARGE, spilled, spilling
from metricfuse.cluster.fit import ClusterRequest, Fit, cluster
from metricfuse.data.join import join_views
from metricfuse.data.view import ViewSet
from metricfuse.diagnostics.cautions import refuse_identical
from metricfuse.diagnostics.stage import diagnose
from metricfuse.fusion.planning import FusionPlan
from metricfuse.fusion.stage import fuse, searched, with_short_lists
from metricfuse.io.known import load_known
from metricfuse.io.known_sources import KnownSources
from metricfuse.io.model import Model
from metricfuse.pipeline.findings import Findings
from metricfuse.pipeline.inputs import plan_for, prepare, read
from metricfuse.pipeline.numbering import Earlier
from metricfuse.pipeline.options import Options
from metricfuse.pipeline.record import Record, fused_inputs, model_of, record_of
from metricfuse.preparation.balancing import balanced


def run(
    options: Options,
    sources: KnownSources,
    progress: Tell = quiet,
    note: Tell = quiet,
    scratch: Path | None = None,
) -> Findings:
    # Loading holds every input twice, so the largest wait on disk, and all if memory is short.
    with spilling(scratch, min(3 * LARGE, available_memory() // (4 * len(options.views)))):
        views = prepared_views(options, sources, progress)
    # Read now, so that a bad file stops the run before its long steps.
    known = load_known(sources, views.ids, options.match_ids)
    known.adjusters(sources.adjust)
    for text in (*views.notes, *known.all_notes):
        note(text)
    with spilling(scratch, LARGE):
        views = views.holding([replace(view, matrix=spilled(view.matrix)) for view in views])
        fitted = fitted_model(views, options, progress)
    return Findings(*fitted, sources, known).announced(note)


def prepared_views(options: Options, sources: KnownSources, progress: Tell = quiet) -> ViewSet:
    with collected_warnings() as warned:
        views = prepare(join_views(read(options, sources, progress), seed=options.seed), options)
    return replace(views, warnings=tuple(warned))


def fitted_model(views: ViewSet, options: Options, progress: Tell = quiet) -> tuple[Model, Record]:
    with collected_warnings() as warned:
        plan = plan_for(views, options)
        refuse_identical(views)
        earlier = Earlier.read(options.numbered_like, views.ids) if options.numbered_like else None
        fitted = fit(
            views,
            plan,
            None if options.neighbors_only else ClusterRequest(options.clusters),
            progress,
        )
        fitted, changes = earlier.applied(fitted) if earlier else (fitted, [])
        jobs = partial(diagnose, fitted, progress), partial(fused_inputs, options)
        (diagnostics, landmarks), inputs = side_by_side(jobs)
    record = record_of(fitted, diagnostics, options, warned)
    return model_of(fitted, landmarks, options), replace(record, inputs=inputs, changes=changes)


def fit(
    views: ViewSet, plan: FusionPlan, request: ClusterRequest | None, progress: Tell = quiet
) -> Fit:
    views = balanced(searched(views, plan, progress), plan.seed)
    fusion = fuse(views, plan, progress)
    views = with_short_lists(views)
    clustering = cluster(views, fusion, request, plan.seed, progress) if request else None
    return Fit(views, plan, fusion, clustering)
