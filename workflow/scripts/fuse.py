from pkgutil import resolve_name

from metricfuse.experiments.job import Job, run_as_job
from metricfuse.io import store


@run_as_job
def fuse(job: Job) -> None:
    stored = [store.load(path) for path in job.input]
    ids = stored[0].ids
    views = [view.square("distances", ids) for view in stored]
    method = resolve_name(job.params.function)
    store.save(job.output[0], ids, **method(views, "precomputed", **job.params.settings))
