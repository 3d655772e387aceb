from metricfuse.graph.neighbors import top_neighbors
from metricfuse.io import store
from metricfuse.io.tables import write_table
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def list_neighbors(job: Job) -> None:
    stored = store.load(job.input[0])
    matrix, is_distance = stored.ranking()
    sign = -1 if is_distance else 1  # A larger score is always closer.
    rows = (
        (stored.ids[sample], rank, stored.ids[other], f"{sign * matrix[sample, other]:.6g}")
        for sample, others in enumerate(top_neighbors(matrix, 20, is_distance=is_distance))
        for rank, other in enumerate(others, 1)
    )
    write_table(job.output[0], ("id", "rank", "neighbor", "score"), rows)
