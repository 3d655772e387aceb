"""A finished run as a few lines for the terminal."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from metricfuse._core.messages import counted, printable
from metricfuse.evaluation.label_scores import Score
from metricfuse.io.model import Model
from metricfuse.model.diagnostics import Evidence
from metricfuse.model.tables import UNRELATED
from metricfuse.neighbors.agreement import DEPTH
from metricfuse.own.clusters import STABLE

_MOST_SIZES = 12


def summary(model: Model, evidence: Evidence, scores: Sequence[Score], report: Path) -> str:
    sizes = np.bincount(model.clusters)
    held = np.bincount(np.concatenate([view.rows for view in model.views]))
    lacking = int((held < len(model.views)).sum())
    views = [["view", "samples", "weight", "compared by", ""]]
    for number, view in enumerate(model.views):
        how = f"{view.metric}, scaling {view.scaling}" if view.metric else view.kind
        verdict = UNRELATED * (number in evidence.unrelated)
        views.append([view.name, str(len(view.rows)), f"{view.weight:.2f}", how, verdict])
    lines = [
        f"\nFused {counted(len(model.views), 'view')} of {len(model.ids):,} samples by "
        f"{model.method}, with K = {model.n_neighbors}."
        + (f" Samples that lack a view: {lacking:,}." if lacking else ""),
        *_aligned(views),
        f"Clusters: {len(sizes)} (the data {'' if evidence.is_clear else 'weakly '}suggest "
        f"{evidence.suggested}), "
        f"of sizes {cluster_sizes(sizes)}.",
    ]
    if recalls := [recall for recall in evidence.recalls if recall is not None]:
        lines.append(f"The approximate search found about {min(recalls):.0%} of true neighbours.")
    if evidence.stability is not None:
        word = "stable" if evidence.stability >= STABLE else "not stable"
        lines.append(f"They are {word}: subsamples give an agreement of {evidence.stability:.2f}.")
    if scores:
        table = [["Against the labels", "samples", f"precision at {DEPTH}", "NMI"]]
        table += [[s.title, str(s.samples), f"{s.precision:.1f}", f"{s.nmi:.1f}"] for s in scores]
        lines += _aligned(table)
    return printable("\n".join([*lines, f"Report: {report}"]))


def cluster_sizes(sizes: np.ndarray) -> str:
    return ", ".join(map(str, sizes[:_MOST_SIZES])) + (
        " and smaller" if len(sizes) > _MOST_SIZES else ""
    )


def _aligned(table: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
