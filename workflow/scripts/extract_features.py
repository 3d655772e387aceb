from inspect import signature
from pkgutil import resolve_name

from metricfuse.errors import naming
from metricfuse.experiments.job import Job, run_as_job
from metricfuse.io import store
from metricfuse.io.images import StoredImages


@run_as_job
def extract_features(job: Job) -> None:
    samples = store.load(job.input[0])
    describe = resolve_name(job.params.function)
    seed = {"seed": job.params.seed} if "seed" in signature(describe).parameters else {}
    with naming(f"features {job.wildcards.features} of {job.wildcards.dataset}"):
        features = describe(StoredImages(samples), **job.params.settings, **seed)
    store.save(job.output[0], samples.ids, features=features)
