import warnings
from pathlib import Path

from metricfuse.api.finishing import Finished
from metricfuse.io.model import load_model
from metricfuse.model.diagnostics import load_diagnostics
from metricfuse.model.known import KnownSources, load_known
from metricfuse.report.summary import summary_text
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def report(job: Job) -> None:
    model = load_model(Path(job.input.model), features_on_disk=True)
    known = load_known(KnownSources.from_entry(job.params.known), model.ids, job.params.match_ids)
    finished = Finished(model, load_diagnostics(Path(job.input.evidence)), known)
    for message in finished.late_warnings:
        warnings.warn(message, stacklevel=1)
    folder = Path(job.output.summary).parent
    finished.write_report(folder, Path())
    print(summary_text(finished, folder / "report.html"))
