from pathlib import Path

from metricfuse.experiments.job import Job, run_as_job
from metricfuse.own.evidence import save_evidence
from metricfuse.own.job import FusionJob
from metricfuse.own.loading import load_views
from metricfuse.own.messages import Progress
from metricfuse.own.run import fuse_views, write_results


@run_as_job
def fuse(job: Job) -> None:
    fusion, progress = FusionJob.from_entry(job.params.entry), Progress()
    model, evidence = fuse_views(load_views(fusion, progress), fusion, progress)
    write_results(Path(job.output.model).parent, model, evidence)
    save_evidence(evidence, model.ids, Path(job.output.evidence))
