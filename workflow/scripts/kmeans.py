from metricfuse.cluster.kmeans import kmeans_rounds
from metricfuse.io import store
from metricfuse.workflow.cluster_files import class_count, save_clusters
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def kmeans(job: Job) -> None:
    stored, params = store.load(job.input[0]), job.params
    count = class_count(job.input.samples)
    rounds = kmeans_rounds(stored["features"], count, params.rounds, params.seed)
    save_clusters(job.output.rounds, job.output.table, stored.ids, rounds, len(stored.ids))
