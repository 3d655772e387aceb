"""Run `metricfuse fuse` from files to report, and note its stages, memory and scores."""

import shutil
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from metricfuse._core.messages import Progress
from metricfuse.api.functions import finished_job
from metricfuse.model.job import FusionJob
from metricfuse.workflow.benchmark.peak import peak_mb
from metricfuse.workflow.benchmark.process import Row, compile_clock

STAGES = ("reading", "searching", "fusing", "clustering", "checking", "writing")


def command_rows(
    data: str, method: str, views: Sequence[str], labels: str, report: str, seed: int
) -> Iterator[Row]:
    """Of the command's results, only its `report` is kept."""
    # A fixed name lets the next attempt clear the gigabytes that a killed one leaves.
    out = Path(report).with_suffix(".out")
    marks = [(STAGES[0], time.perf_counter())]

    tell = Progress()

    def progress(step: str) -> None:
        if (stage := step.split()[0].lower()) in STAGES:
            marks.append((stage, time.perf_counter()))
        tell(step)

    with compile_clock() as row:
        entry = {"views": list(views), "method": method, "clusters": 10, "seed": seed}
        finished = finished_job(FusionJob.from_entry(entry), labels, progress)
        progress("Writing")
        finished.write_all(out, out)
        marks.append(("", time.perf_counter()))
    (out / "report.html").replace(report)
    shutil.rmtree(out)

    model, evidence, scores = finished.model, finished.diagnostics, finished.scores
    seconds = defaultdict[str, float](float)
    for (stage, start), (_, end) in pairwise(marks):
        seconds[stage] += end - start
    *alone, fused = scores
    yield row | {
        "data": data,
        "method": method,
        "samples": len(model.ids),
        "engine": evidence.engine,
        "peak_mb": peak_mb(),
        **seconds,
        "recall": min((100 * recall for recall in evidence.recalls if recall), default=None),
        "accuracy": fused.accuracy,
        "nmi": fused.nmi,
        f"precision_at_{fused.depth}": fused.precision,
        "best_view_accuracy": max(score.accuracy for score in alone),
        "best_view_precision": max(score.precision for score in alone),
    }
