from pathlib import Path

from metricfuse._core.messages import Progress
from metricfuse.model.job import FusionJob
from metricfuse.model.loading import load_views
from metricfuse.own.prepared import save_prepared
from metricfuse.workflow.estimates import estimated_workload
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def prepare_fusion(job: Job) -> None:
    fusion = FusionJob.from_entry(job.params.entry)
    loaded = load_views(fusion, Progress())
    workload = estimated_workload(loaded, fusion, fuses_here=bool(job.resources.fuses_here))
    save_prepared(loaded, Path(job.output.prepared))
    workload.save(job.output.workload)
