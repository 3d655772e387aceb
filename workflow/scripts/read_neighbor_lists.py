from pathlib import Path
from pkgutil import resolve_name

from metricfuse.data.lists import checked_lists, lists_of_ids
from metricfuse.io import store
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def read_neighbor_lists(job: Job) -> None:
    ids = store.load(job.input.samples).ids
    lists = resolve_name(job.params.function)(Path(job.input.source))
    kept = set(ids)  # A subset drops the others from its lists.
    rows = [[other for other in lists[sample] if other in kept] for sample in ids]
    store.save(job.output[0], ids, neighbors=checked_lists(lists_of_ids(rows, ids)))
