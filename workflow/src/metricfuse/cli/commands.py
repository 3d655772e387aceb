"""What `metricfuse fuse` and `metricfuse query` do, once their arguments are parsed."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from metricfuse._core.errors import InputError
from metricfuse._core.messages import Progress, counted, printable, tell
from metricfuse.io.atomic import write_text
from metricfuse.io.folder import FUSE_FILES, QUERY_FILES, staged
from metricfuse.io.model import load_model
from metricfuse.model import tables
from metricfuse.model.config import config_text
from metricfuse.model.job import FusionJob
from metricfuse.model.loading import load_views
from metricfuse.model.query import query_files
from metricfuse.model.stages import fuse_views, write_results
from metricfuse.own.labels import load_labels
from metricfuse.report.fusion import write_report
from metricfuse.report.summary import cluster_sizes, summary


def fuse(job: FusionJob, label_file: str | None, out: Path) -> None:
    progress = Progress()
    inputs = [source.file for source in job.views] + ([label_file] if label_file else [])
    with staged(out, FUSE_FILES, inputs) as stage:
        loaded = load_views(job, progress)
        # Read now, so that a bad file stops the run before its long steps.
        labels = load_labels(label_file, loaded.ids) if label_file else None
        for note in (*loaded.notes, *(labels.notes if labels else ())):
            tell(f"Note: {note}")
        model, evidence = fuse_views(loaded, job, progress)
        progress("Writing the results and the report")
        write_results(stage, model, evidence)
        write_text(stage / "config.yaml", config_text(evidence.entry, label_file))
        scores = write_report(stage / "report.html", model, evidence, labels)
    print(summary(model, evidence, scores, out / "report.html"))


def query(
    run: Path, files: Sequence[str], out: Path, top: int | None, samples_in: Sequence[str | None]
) -> None:
    model_file = run if run.is_file() else run / "model.npz"
    if not model_file.is_file():
        raise InputError(f"{run} holds no model.npz; give the --out folder of `metricfuse fuse`")
    if (out / "model.npz").exists():
        raise InputError(f"{out} holds the results of a fusion; choose another --out")
    with staged(out, QUERY_FILES, files) as stage:
        model = load_model(model_file)
        top = top or model.top
        ids, placement, notes = query_files(model, files, samples_in, top, Progress())
        for note in notes:
            tell(f"Note: {note}")
        tables.write_samples(stage, ids, placement.neighbors, model.ids, placement.clusters, top)
    sizes = np.bincount(placement.clusters, minlength=model.clusters.max() + 1)
    lines = [
        f"Placed {counted(len(ids), 'new sample')} among {len(model.ids):,}.",
        f"New samples in each cluster: {cluster_sizes(sizes)}",
        f"Results: {', '.join(str(out / name) for name in QUERY_FILES)}",
    ]
    print(printable("\n".join(lines)))
