from metricfuse.distances.strips import merged_strips
from metricfuse.io import store
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def merge_distances(job: Job) -> None:
    ids = store.load(job.input[0], "ids").ids
    strips = (store.load(path)["distances"] for path in job.input)
    store.save(job.output[0], ids, distances=merged_strips(strips, len(ids)))
