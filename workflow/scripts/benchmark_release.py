from metricfuse.workflow.benchmark.release import extract_release
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def benchmark_release(job: Job) -> None:
    extract_release(job.params.root, job.params.revision, job.output[0])
