import os
from pathlib import Path

from metricfuse.io.download import fetch
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def download(job: Job) -> None:
    # The mirror is no param: where a verified file came from is no reason to rerun anything.
    mirror = Path(job.config["mirror"]).expanduser() if job.config.get("mirror") else None
    source = job.params.source
    folder = Path("resources/downloads")
    # pooch would fail if another download made the same folder at the same moment.
    (folder / source["file"]).parent.mkdir(parents=True, exist_ok=True)
    file = fetch(source["file"], source.get("url"), source.get("checksum"), folder, mirror)
    link = Path(job.output[0])
    # From where the link really lies, since results/ may itself be a link.
    link.symlink_to(os.path.relpath(file, link.parent.resolve()))
