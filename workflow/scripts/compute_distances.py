from functools import partial
from pkgutil import resolve_name

from metricfuse._core.errors import naming
from metricfuse.distances.pairwise import checked_features
from metricfuse.distances.strips import strip_distances, strip_rows
from metricfuse.io import store
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def compute_distances(job: Job) -> None:
    stored, params = store.load(job.input[0]), job.params
    features = stored["features"]
    # A table carries the metric that its preparation chose.
    settings = {"metric": str(stored["metric"])} if "metric" in stored.arrays else params.settings
    measure = partial(resolve_name(params.function), **settings)
    with naming(stored.path):
        if metric := settings.get("metric"):
            features = checked_features(features, metric, stored.ids)
        distances = strip_distances(measure, features, strip_rows(len(stored.ids), *params.block))
    store.save(job.output[0], stored.ids, distances=distances)
