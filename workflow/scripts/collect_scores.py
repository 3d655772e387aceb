from metricfuse.experiments.plan import Plan
from metricfuse.experiments.scores import COLUMNS, score_rows
from metricfuse.io.tables import write_table
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def collect_scores(job: Job) -> None:
    experiment = Plan(job.config).experiment(job.wildcards)
    write_table(job.output[0], COLUMNS, score_rows(experiment, job.input.published))
