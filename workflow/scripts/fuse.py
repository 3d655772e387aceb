from inspect import signature
from pkgutil import resolve_name

from metricfuse.evaluation.damage import damaged
from metricfuse.fusion.partial import completed_views
from metricfuse.graph.views import View
from metricfuse.io import store
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def fuse(job: Job) -> None:
    stored, params = [store.load(path) for path in job.input], job.params
    ids, method = stored[0].ids, resolve_name(params.function)
    views = [View(*view.view(ids, params.table)) for view in stored]
    partial_views = damaged(views, **params.damage, seed=params.seed)

    takes = signature(method).parameters
    settings = params.settings | ({"seed": params.seed} if "seed" in takes else {})
    if "partial_views" in takes:
        arrays = method(partial_views, len(ids), **settings)
    else:
        kernel = settings.get("n_neighbors", 20), settings.get("mu", 0.36)
        views = completed_views(partial_views, len(ids), *kernel)
        arrays = method([v.matrix for v in views], [v.metric for v in views], **settings)
    store.save(job.output[0], ids, **arrays)
