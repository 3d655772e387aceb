from pathlib import Path

from metricfuse.experiments.plan import Plan
from metricfuse.report.experiment import write_report
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def report(job: Job) -> None:
    experiment = Plan(job.config).experiment(job.wildcards)
    write_report(experiment, job.params.seed, Path(job.output.html).parent)
