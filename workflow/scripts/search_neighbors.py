from metricfuse.io import store
from metricfuse.io.views import load_one_view
from metricfuse.neighbors.search import search_part
from metricfuse.workflow.job import Job, run_as_job
from metricfuse.workflow.workload import Workload


@run_as_job
def search_neighbors(job: Job) -> None:
    number, block, blocks = (int(job.wildcards[key]) for key in ("number", "block", "blocks"))
    view = load_one_view(job.input.prepared, number)
    part = search_part(view, block, blocks, **Workload.load(job.input.workload).search_settings)
    store.save(job.output[0], [], view=number, **part)
