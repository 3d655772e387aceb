from metricfuse._core.errors import naming
from metricfuse.io import store
from metricfuse.io.datasets.blocks import merged_features
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def merge_features(job: Job) -> None:
    with naming(job.wildcards.scattered):
        ids, features = merged_features([store.load(path) for path in job.input])
    store.save(job.output[0], ids, features=features)
