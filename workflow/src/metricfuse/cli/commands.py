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
from metricfuse.model.known import KnownSources
from metricfuse.report.summary import cluster_sizes, summary_text


def fuse(job: FusionJob, known: KnownSources, out: Path) -> None:
    progress = Progress()
    inputs = [source.file for source in job.views]
    inputs += filter(None, (job.batch, known.labels, known.covariates))
    # The folder is checked now, so that a bad one stops the run before its long steps.
    with staged(out, FUSE_FILES, inputs) as stage:
        finished = finished_job(job, known, progress, lambda note: tell(f"Note: {note}"), out)
        progress("Writing the results and the report")
        finished.write_all(stage, out)
    print(summary_text(finished, out / "report.html"))


def query(run: Path, files: Sequence[str], out: Path, **options: Any) -> None:
    fitted = load(run)
    refuse_fitted_folder(out)
    placed = fitted.query(files, progress=Progress(), **options)
    for note in placed.notes:
        tell(f"Note: {note}")
    placed.save(out)
    n_new, facts = len(placed.samples), fitted.summary
    lines = [f"Placed {counted(n_new, 'new sample')} among {facts['samples']:,}."]
    if facts["clusters"]:
        sizes = np.bincount(placed.clusters - 1, minlength=facts["clusters"])
        lines.append(f"New samples in each cluster: {cluster_sizes(sizes)}")
    lines.append(f"Novel, that is, unlike any fitted sample: {placed.samples['novel'].sum():,}")
    written = [str(out / name) for name in QUERY_FILES if (out / name).exists()]
    lines.append(f"Results: {', '.join(written)}")
    print(printable("\n".join(lines)))
