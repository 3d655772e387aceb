from pathlib import Path

from metricfuse.experiments.job import Job, run_as_job
from metricfuse.own.evidence import save_evidence
from metricfuse.own.job import FusionJob
from metricfuse.own.messages import Progress
from metricfuse.own.prepared import load_lists, load_prepared
from metricfuse.own.run import fuse_views, write_results


@run_as_job
def fuse(job: Job) -> None:
    fusion, loaded = FusionJob.from_entry(job.params.entry), load_prepared(Path(job.input.prepared))
    model, evidence = fuse_views(loaded, fusion, Progress(), load_lists(job.input.lists))
    write_results(Path(job.output.model).parent, model, evidence)
    save_evidence(evidence, model.ids, Path(job.output.evidence))
