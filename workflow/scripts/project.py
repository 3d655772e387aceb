from pkgutil import resolve_name

from metricfuse.errors import naming
from metricfuse.experiments.job import Job, run_as_job
from metricfuse.io import store


@run_as_job
def project(job: Job) -> None:
    stored, params = store.load(job.input[0]), job.params
    method = resolve_name(params.function)
    with naming(stored.path):
        points = method(stored["features"], params.n_clusters, seed=params.seed, **params.settings)
    store.save(job.output[0], stored.ids, features=points)
