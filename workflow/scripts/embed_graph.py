from metricfuse.cluster.spectral import spectral_embedding
from metricfuse.io import store
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def embed_graph(job: Job) -> None:
    stored = store.load(job.input[0])
    points = spectral_embedding(stored["affinity"], job.params.n_clusters, job.params.seed)
    store.save(job.output[0], stored.ids, features=points)
