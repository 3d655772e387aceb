"""Run `metricfuse fuse` from files to report, and note its stages, memory and scores."""

import shutil
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

from metricfuse import cli
from metricfuse._core.messages import Progress
from metricfuse.cli import commands
from metricfuse.neighbors.agreement import DEPTH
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

    class Noted(Progress):
        def __call__(self, step: str) -> None:
            if (stage := step.split()[0].lower()) in STAGES:
                marks.append((stage, time.perf_counter()))
            super().__call__(step)

    with (
        patch.object(commands, "Progress", Noted),
        patch.object(commands, "summary", wraps=commands.summary) as summary,
        compile_clock() as row,
    ):
        options = ["--method", method, "--clusters", "10", "--labels", labels, "--seed", str(seed)]
        cli.main(["fuse", *views, *options, "--out", str(out)])
        marks.append(("", time.perf_counter()))
    (out / "report.html").replace(report)
    shutil.rmtree(out)

    model, evidence, scores = summary.call_args.args[:3]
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
        f"precision_at_{DEPTH}": fused.precision,
        "best_view_accuracy": max(score.accuracy for score in alone),
        "best_view_precision": max(score.precision for score in alone),
    }
