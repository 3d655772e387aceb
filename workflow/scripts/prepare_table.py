from metricfuse.features.stage import prepared
from metricfuse.io import store
from metricfuse.workflow.job import Job, run_as_job
from metricfuse.workflow.run_views import stored_tables


@run_as_job
def prepare_table(job: Job) -> None:
    (raw,) = stored_tables(job.input.tables, job.input.samples, [job.wildcards.view])
    view = prepared(raw, **job.params.settings)
    store.save(job.output[0], view.ids, features=view.matrix, raw=raw.matrix, metric=view.metric)
