from pathlib import Path

from metricfuse.io.model import load_model
from metricfuse.model.diagnostics import load_evidence
from metricfuse.own.labels import load_labels
from metricfuse.report.fusion import write_report
from metricfuse.report.summary import summary
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def report(job: Job) -> None:
    model, evidence = load_model(Path(job.input.model)), load_evidence(Path(job.input.evidence))
    labels = load_labels(job.params.labels, model.ids) if job.params.labels else None
    scores = write_report(Path(job.output[0]), model, evidence, labels)
    print(summary(model, evidence, scores, Path(job.output[0])))
