from pathlib import Path

from metricfuse.experiments.job import Job, run_as_job
from metricfuse.report.benchmark import write_benchmark_report


@run_as_job
def benchmark_report(job: Job) -> None:
    write_benchmark_report(list(map(Path, job.input)), job.params.seed, job.output[0])
