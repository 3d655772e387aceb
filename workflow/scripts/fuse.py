from pkgutil import resolve_name

from metricfuse.experiments.job import Job, run_as_job
from metricfuse.io import store


@run_as_job
def fuse(job: Job) -> None:
    stored = [store.load(path) for path in job.input]
    ids = stored[0].ids
    views, metrics = zip(*(view.view(ids) for view in stored), strict=True)
    method = resolve_name(job.params.function)
    store.save(job.output[0], ids, **method(views, metrics, **job.params.settings))
