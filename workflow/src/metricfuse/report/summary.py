"""A finished run as a few lines for the terminal."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from metricfuse._core.messages import aligned, counted, printable
from metricfuse.cluster.stage import STABLE
from metricfuse.data.join import what_samples_are
from metricfuse.evaluation.label_scores import Score
from metricfuse.evaluation.retrieval import MAP_DEPTH
from metricfuse.io.model import Model
from metricfuse.model.diagnostics import Diagnostics
from metricfuse.model.tables import UNRELATED

_MAX_SIZES = 12


def summary_text(model: Model, evidence: Diagnostics, scores: Sequence[Score], report: Path) -> str:
    sizes = np.bincount(model.clusters)
    lacking = int((model.views.views_held() < len(model.views)).sum())
    views = [["view", "samples", "weight", "compared by", ""]]
    for number, view in enumerate(model.views):
        how: str = view.kind
        if view.holds_features:
            how = f"{view.metric}, scaling {view.preparation.scaling}"
            how += f", {view.preparation.components} components" * bool(view.preparation.components)
        verdict = UNRELATED * (number in evidence.unrelated)
        views.append([view.name, str(len(view.rows)), f"{model.weights[number]:.2f}", how, verdict])
    lines = [
        f"\nFused {counted(len(model.views), 'view')} of {len(model.ids):,} samples by "
        f"{model.method}, with K = {model.n_neighbors}."
        + (f" Samples that lack a view: {lacking:,}." if lacking else ""),
        what_samples_are(model.views),
        aligned(views, "  "),
    ]
    if model.is_clustered:
        suggested = f"(the data suggest {evidence.suggested})"
        lines.append(f"Clusters: {len(sizes)} {suggested}, of sizes {cluster_sizes(sizes)}.")
    if isinstance(asked := evidence.entry["clusters"], str) and asked != "auto":
        low, high = map(int, asked.split("-"))
        shown = [(count, value) for count, value in evidence.evidence if low <= count <= high]
        table = [["clusters", *(str(count) for count, _ in shown)]]
        lines.append(aligned([*table, ["evidence", *(f"{x:.2f}" for _, x in shown)]], "  "))
    if recalls := [recall for recall in evidence.recalls if recall is not None]:
        lines.append(f"The approximate search found about {min(recalls):.0%} of true neighbours.")
    if evidence.stability is not None:
        word = "stable" if evidence.stability >= STABLE else "not stable"
        lines.append(f"They are {word}: subsamples give an agreement of {evidence.stability:.2f}.")
    if scores:
        table = [["Against the labels", "samples", f"precision at {scores[0].depth}"]]
        table[0] += ["NMI"] * model.is_clustered + [f"mAP at {MAP_DEPTH}"]
        for s in scores:
            figures = (f"{x:.1f}" for x in (s.precision, s.nmi, s.map) if x is not None)
            table.append([s.title, str(s.samples), *figures])
        lines.append(aligned(table, "  "))
    last = f"Report: {report}" if model.is_clustered else f"Results: {report.parent}"
    return printable("\n".join([*lines, last]))


def cluster_sizes(sizes: np.ndarray) -> str:
    return ", ".join(map(str, sizes[:_MAX_SIZES])) + (
        " and smaller" if len(sizes) > _MAX_SIZES else ""
    )
