import numpy as np

from metricfuse.evaluation.retrieval import RECALL_LEVELS, retrieval_scores
from metricfuse.io import store
from metricfuse.io.tables import read_labels
from metricfuse.workflow.job import Job, run_as_job
from metricfuse.workflow.score_files import save_scores


@run_as_job
def score_retrieval(job: Job) -> None:
    stored = store.load(job.input.ranking)
    matrix, is_distance = stored.ranking()
    labels = read_labels(job.input.labels, stored.ids)
    if len(known := np.flatnonzero([bool(label) for label in labels])) < len(labels):
        matrix = matrix[np.ix_(known, known)]
    result = retrieval_scores(matrix, [labels[row] for row in known], is_distance=is_distance)
    save_scores(
        job.output[0],
        len(labels),
        result.scores,
        recall=(100 * RECALL_LEVELS).tolist(),
        precision=result.precision_at_recall.tolist(),
        accuracy_at_scope=result.accuracy_at_scope.tolist(),
    )
