from pathlib import Path

from metricfuse.experiments.job import Job, run_as_job
from metricfuse.own.evidence import load_evidence
from metricfuse.own.labels import load_labels
from metricfuse.own.model import load_model
from metricfuse.own.report.page import write_report
from metricfuse.own.summary import summary


@run_as_job
def report(job: Job) -> None:
    model, evidence = load_model(Path(job.input.model)), load_evidence(Path(job.input.evidence))
    labels = load_labels(job.params.labels, model.ids) if job.params.labels else None
    scores = write_report(Path(job.output[0]), model, evidence, labels)
    print(summary(model, evidence, scores, Path(job.output[0])))
