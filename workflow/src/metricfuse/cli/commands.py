"""What each command does, once its arguments are parsed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from metricfuse._core.messages import Progress, counted, printable, tell
from metricfuse.api.functions import finished_job, load
from metricfuse.api.results import refuse_fitted_folder
from metricfuse.io.folder import FUSE_FILES, QUERY_FILES, staged
from metricfuse.model.job import FusionJob
from metricfuse.report.summary import cluster_sizes


def fuse(job: FusionJob, label_file: str | None, out: Path) -> None:
    progress = Progress()
    inputs = [source.file for source in job.views] + ([label_file] if label_file else [])
    # The folder is checked now, so that a bad one stops the run before its long steps.
    with staged(out, FUSE_FILES, inputs) as stage:
        finished = finished_job(job, label_file, progress, lambda note: tell(f"Note: {note}"))
        progress("Writing the results and the report")
        finished.write_all(stage, out)
    print(finished.text(out / "report.html"))


def query(run: Path, files: Sequence[str], out: Path, **options: Any) -> None:
    fitted = load(run)
    refuse_fitted_folder(out)
    placed = fitted.query(files, progress=Progress(), **options)
    for note in placed.notes:
        tell(f"Note: {note}")
    placed.save(out)
    n_new, facts = placed.neighbors["id"].nunique(), fitted.summary
    lines = [f"Placed {counted(n_new, 'new sample')} among {facts['samples']:,}."]
    if facts["clusters"]:
        sizes = np.bincount(placed.clusters - 1, minlength=facts["clusters"])
        lines.append(f"New samples in each cluster: {cluster_sizes(sizes)}")
    written = [str(out / name) for name in QUERY_FILES if (out / name).exists()]
    lines.append(f"Results: {', '.join(written)}")
    print(printable("\n".join(lines)))
