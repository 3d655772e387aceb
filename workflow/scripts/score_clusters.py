from metricfuse.evaluation.clustering import clustering_scores
from metricfuse.io import store
from metricfuse.io.tables import read_labels
from metricfuse.workflow.job import Job, run_as_job
from metricfuse.workflow.score_files import save_scores


@run_as_job
def score_clusters(job: Job) -> None:
    stored = store.load(job.input.clusters)
    labels = read_labels(job.input.labels, stored.ids)
    n_fitted = int(stored["n_fitted"])
    first = n_fitted if n_fitted < len(labels) else 0  # Those held back, or all.
    scored = [row for row in range(first, len(labels)) if labels[row]]
    scores, accuracies = clustering_scores(
        [labels[row] for row in scored], stored["clusters"][:, scored]
    )
    save_scores(job.output[0], len(labels), scores, accuracies=accuracies)
