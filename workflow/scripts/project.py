import math
from pkgutil import resolve_name

from metricfuse._core.errors import naming
from metricfuse.io import store
from metricfuse.workflow.cluster_files import class_count
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def project(job: Job) -> None:
    stored, params = store.load(job.input[0]), job.params
    method = resolve_name(params.function)
    features = stored["features"]
    # The samples are in a seeded random order, so the last ones are a fair draw.
    n_fitted = len(stored.ids) - math.ceil(params.held_back * len(stored.ids))
    settings = params.settings | ({"new": features[n_fitted:]} if params.held_back else {})
    with naming(stored.path):
        points = method(
            features[:n_fitted], class_count(job.input.samples), seed=params.seed, **settings
        )
    store.save(job.output[0], stored.ids, features=points, n_fitted=n_fitted)
