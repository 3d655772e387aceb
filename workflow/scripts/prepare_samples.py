from pathlib import Path
from pkgutil import resolve_name

from metricfuse._core.errors import naming
from metricfuse.io.datasets.samples import in_hash_order, save_samples, subset
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def prepare_samples(job: Job) -> None:
    read = resolve_name(job.params.function)
    with naming(f"data set {job.wildcards.dataset}"):
        samples = in_hash_order(
            read(*map(Path, job.input.sources), **job.params.arguments), job.params.seed
        )
        if job.params.subset:
            samples = subset(samples, **job.params.subset)
        save_samples(samples, job.output.samples, job.output.labels)
