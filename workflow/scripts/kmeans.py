from metricfuse.clustering.kmeans import kmeans_rounds
from metricfuse.experiments.job import Job, run_as_job
from metricfuse.io import store
from metricfuse.io.tables import write_table


@run_as_job
def kmeans(job: Job) -> None:
    stored, params = store.load(job.input[0]), job.params
    rounds = kmeans_rounds(stored["features"], params.n_clusters, params.rounds, params.seed)
    store.save(job.output.rounds, stored.ids, clusters=rounds)
    write_table(job.output.table, ("id", "cluster"), zip(stored.ids, rounds[0], strict=True))
