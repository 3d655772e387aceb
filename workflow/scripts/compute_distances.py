from metricfuse.distances.pairwise import checked_features, pairwise_distances
from metricfuse.errors import naming
from metricfuse.experiments.job import Job, run_as_job
from metricfuse.io import store


@run_as_job
def compute_distances(job: Job) -> None:
    stored = store.load(job.input[0])
    with naming(stored.path):
        features = checked_features(stored["features"], job.params.metric, stored.ids)
        distances = pairwise_distances(features, metric=job.params.metric)
    store.save(job.output[0], stored.ids, distances=distances)
