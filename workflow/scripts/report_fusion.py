from pathlib import Path

from metricfuse.api.finishing import Finished
from metricfuse.io.model import load_model
from metricfuse.io.reading.read import load_labels
from metricfuse.model.config import located
from metricfuse.model.diagnostics import load_diagnostics
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def report(job: Job) -> None:
    model, file = load_model(Path(job.input.model)), job.params.labels
    labels = (
        (load_labels(file, model.ids, job.params.match_ids), located(file))
        if file
        else (None, None)
    )
    finished = Finished(model, load_diagnostics(Path(job.input.evidence)), *labels)
    folder = Path(job.output.summary).parent
    finished.write_report(folder, Path())
    print(finished.text(folder / "report.html"))
