from dataclasses import replace
from pathlib import Path

from metricfuse._core.messages import Progress
from metricfuse.io import store
from metricfuse.io.views import load_views
from metricfuse.model.diagnostics import save_diagnostics
from metricfuse.model.job import FusionJob
from metricfuse.model.run import run_job
from metricfuse.model.tables import write_results
from metricfuse.neighbors.search import merged_parts
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def fuse(job: Job) -> None:
    views, numbers = (
        load_views(job.input.prepared),
        [int(store.load(f, "view")["view"]) for f in job.input.lists],
    )
    searched = list(views)
    for number in set(numbers):
        files = [file for file, own in zip(job.input.lists, numbers, strict=True) if own == number]
        graph = merged_parts(views[number], [store.load(file).arrays for file in files])
        searched[number] = replace(views[number], graph=graph)
    model, diagnostics = run_job(
        views.holding(searched), FusionJob.from_entry(job.params.entry), Progress()
    )
    write_results(Path(job.output.model).parent, model, diagnostics)
    save_diagnostics(diagnostics, model.ids, Path(job.output.evidence))
