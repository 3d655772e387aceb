from metricfuse.benchmark.snfpy import COLUMNS, timing_rows
from metricfuse.experiments.job import Job, run_as_job
from metricfuse.io.tables import write_table


@run_as_job
def run_benchmark(job: Job) -> None:
    write_table(job.output[0], COLUMNS, timing_rows(job.params.samples, job.params.seed))
