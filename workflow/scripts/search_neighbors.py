from pathlib import Path

from metricfuse.neighbors.search import search_part
from metricfuse.own.prepared import load_one_view, save_list_part
from metricfuse.workflow.job import Job, run_as_job
from metricfuse.workflow.workload import Workload


@run_as_job
def search_neighbors(job: Job) -> None:
    number, block, blocks = (int(job.wildcards[key]) for key in ("number", "block", "blocks"))
    view = load_one_view(Path(job.input.prepared), number)
    part = search_part(view, block, blocks, **Workload.load(job.input.workload).search_settings)
    save_list_part(part, number, Path(job.output[0]))
