from metricfuse.fusion.automatic import auto_clusters
from metricfuse.io import store
from metricfuse.workflow.cluster_files import save_clusters
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def cluster_auto(job: Job) -> None:
    stored = store.load(job.input[0])
    found = auto_clusters(stored.arrays, job.params.n_clusters, job.params.seed)
    save_clusters(job.output.rounds, job.output.table, stored.ids, found[None], len(found))
