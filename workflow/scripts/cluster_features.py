from pkgutil import resolve_name

from metricfuse._core.errors import naming
from metricfuse.io import store
from metricfuse.workflow.cluster_files import class_count, save_clusters
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def cluster_features(job: Job) -> None:
    stored, params = store.load(job.input[0]), job.params
    method = resolve_name(params.function)
    with naming(stored.path):
        found = method(
            stored["features"], class_count(job.input.samples), seed=params.seed, **params.settings
        )
    save_clusters(job.output.rounds, job.output.table, stored.ids, found[None], len(found))
