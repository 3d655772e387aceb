from metricfuse.features.pretrained.files import model_files
from metricfuse.io.atomic import write_text
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def download_model(job: Job) -> None:
    write_text(job.output[0], f"{model_files(job.wildcards.model)}\n")
