from metricfuse.cluster.kmeans import kmeans_rounds, with_held_back
from metricfuse.io import store
from metricfuse.workflow.cluster_files import class_count, save_clusters
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def kmeans(job: Job) -> None:
    stored, params = store.load(job.input[0]), job.params
    points, n_fitted = stored["features"], int(stored.arrays.get("n_fitted", len(stored.ids)))
    rounds = kmeans_rounds(
        points[:n_fitted], class_count(job.input.samples), params.rounds, params.seed
    )
    if n_fitted < len(stored.ids):
        rounds = with_held_back(rounds, points)
    save_clusters(job.output.rounds, job.output.table, stored.ids, rounds, n_fitted)
