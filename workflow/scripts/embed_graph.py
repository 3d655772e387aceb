from metricfuse.clustering.spectral import spectral_embedding
from metricfuse.experiments.job import Job, run_as_job
from metricfuse.io import store


@run_as_job
def embed_graph(job: Job) -> None:
    stored = store.load(job.input[0])
    points = spectral_embedding(stored["affinity"], job.params.n_clusters, job.params.seed)
    store.save(job.output[0], stored.ids, features=points)
