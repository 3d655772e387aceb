from pkgutil import resolve_name

from metricfuse._core.errors import naming
from metricfuse.io import store
from metricfuse.io.images import StoredImages
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def learn_words(job: Job) -> None:
    images, learn = StoredImages(store.load(job.input[0])), resolve_name(job.params.function)
    with naming(f"features {job.wildcards.features} of {job.wildcards.dataset}"):
        words = learn(images, **job.params.settings, seed=job.params.seed)
    store.save(job.output[0], [], codebook=words)
