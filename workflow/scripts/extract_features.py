from inspect import signature
from pkgutil import resolve_name

from metricfuse._core.errors import naming
from metricfuse.io import store
from metricfuse.io.datasets.blocks import sample_block
from metricfuse.io.images import StoredImages
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def extract_features(job: Job) -> None:
    block, blocks = int(job.wildcards.get("block", 0)), int(job.wildcards.get("blocks", 1))
    samples = sample_block(store.load(job.input.samples), block, blocks)
    if not samples.ids:  # A mirror may hold fewer samples than were planned for.
        store.save(job.output[0], [])
        return
    describe, settings = resolve_name(job.params.function), dict(job.params.settings)
    if words := job.input.get("words"):
        settings |= store.load(words[0]).arrays
    elif "seed" in signature(describe).parameters:
        settings["seed"] = job.params.seed
    where = f", counting from the sample {samples.ids[0]!r}" if block else ""
    with naming(f"features {job.wildcards.features} of {job.wildcards.dataset}{where}"):
        features = describe(StoredImages(samples), **settings)
    store.save(job.output[0], samples.ids, features=features)
