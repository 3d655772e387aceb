from pathlib import Path

from metricfuse._core.messages import Progress
from metricfuse.model.diagnostics import save_evidence
from metricfuse.model.job import FusionJob
from metricfuse.model.stages import fuse_views, write_results
from metricfuse.own.prepared import load_lists, load_prepared
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def fuse(job: Job) -> None:
    fusion, loaded = FusionJob.from_entry(job.params.entry), load_prepared(Path(job.input.prepared))
    model, evidence = fuse_views(loaded, fusion, Progress(), load_lists(job.input.lists))
    write_results(Path(job.output.model).parent, model, evidence)
    save_evidence(evidence, model.ids, Path(job.output.evidence))
