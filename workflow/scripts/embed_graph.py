from metricfuse.cluster.embedding import spectral_embedding
from metricfuse.io import store
from metricfuse.workflow.cluster_files import class_count
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def embed_graph(job: Job) -> None:
    stored = store.load(job.input[0])
    points = spectral_embedding(stored["affinity"], class_count(job.input.samples), job.params.seed)
    store.save(job.output[0], stored.ids, features=points)
