from pkgutil import resolve_name

from metricfuse.errors import naming
from metricfuse.experiments.job import Job, run_as_job
from metricfuse.io import store
from metricfuse.io.images import StoredImages


@run_as_job
def learn_words(job: Job) -> None:
    images, learn = StoredImages(store.load(job.input[0])), resolve_name(job.params.function)
    with naming(f"features {job.wildcards.features} of {job.wildcards.dataset}"):
        words = learn(images, **job.params.settings, seed=job.params.seed)
    store.save(job.output[0], [], codebook=words)
