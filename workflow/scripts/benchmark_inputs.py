from metricfuse.workflow.benchmark.inputs import write_first, write_synthetic
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def benchmark_inputs(job: Job) -> None:
    n_samples, outputs = int(job.wildcards.samples), (job.output.views, job.output.labels)
    if job.wildcards.data == "synthetic":
        write_synthetic(n_samples, job.params.seed, *outputs)
    else:
        write_first(n_samples, job.input[:-1], job.input[-1], *outputs)
