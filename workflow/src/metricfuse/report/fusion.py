"""Write the report of a fusion. It needs neighbour lists only, whatever the method was."""

from pathlib import Path
from typing import Any

import numpy as np

from metricfuse.cluster.stage import STABLE
from metricfuse.evaluation.label_scores import KnownClasses, Score
from metricfuse.fusion.registry import METHODS
from metricfuse.io.atomic import write_text
from metricfuse.io.model import Model
from metricfuse.model import refits
from metricfuse.model.diagnostics import Diagnostics
from metricfuse.model.tables import view_rows
from metricfuse.neighbors import agreement
from metricfuse.report import pictures
from metricfuse.report.explorer import explorer_data, maps
from metricfuse.report.html import render, versions

_MAX_CLUSTERS_LISTED = 40
_MAX_CURVES = 7


def write_report(
    path: Path,
    model: Model,
    evidence: Diagnostics,
    labels: KnownClasses | None,
    scores: list[Score],
    config: str,
) -> None:
    seed = evidence.entry["seed"]
    names, classes = (labels.names, labels.classes) if labels else ([], None)
    lists = [model.neighbors.positions, *evidence.view_neighbors]
    points, order = maps(lists, model.clusters, seed)
    sizes = np.bincount(model.clusters)
    page = render(
        "fusion.html",
        model=model,
        evidence=evidence,
        method=METHODS[model.method].description if model.method in METHODS else "your method",
        depth=agreement.DEPTH,
        shown=points.shape[1],
        sizes=sizes.tolist(),
        incomplete=int((model.views.views_held() < len(model.views)).sum()),
        max_refitted=refits.MAX_SAMPLES,
        views=view_rows(model, evidence),
        notes=[*evidence.notes, *(labels.notes if labels else ())],
        scores=scores,
        overlaps=agreement.agreement(lists).correlations.tolist(),
        stable=STABLE,
        held_out_means=[
            np.mean([row[key] for row in evidence.held_out_views] or 0)
            for key in ("fused", "mean", "best")
        ],
        clusters=_cluster_rows(model, lists, names, classes),
        runners_up=_runners_up(dict(evidence.evidence)),
        heat_maps=[pictures.heat_map(positions, order) for positions in lists],
        charts=_charts(model, evidence),
        config=config,
        versions=versions(),
        data=explorer_data(model, lists, points, classes, evidence.images)
        | {"labels": names, "sizes": sizes.tolist()},
    )
    write_text(path, page)


def _runners_up(evidence: dict[int, float]) -> list[int]:
    """The next best numbers of clusters, if their evidence is worth a look."""
    ranked = sorted(evidence, key=lambda count: -evidence[count])
    return [count for count in ranked[1:3] if evidence[count] > 0.9 * evidence[ranked[0]]]


def _cluster_rows(
    model: Model, lists: list[np.ndarray], names: list[str], classes: np.ndarray | None
) -> list[dict[str, Any]]:
    support = np.array([agreement.cluster_support(view, model.clusters) for view in lists[1:]])
    rows = []
    for cluster, size in enumerate(np.bincount(model.clusters)[:_MAX_CLUSTERS_LISTED]):
        labels = []
        if classes is not None:
            counts = np.bincount(classes[(model.clusters == cluster) & (classes >= 0)])
            commonest = np.argsort(-counts, kind="stable")[:3]
            labels = [(names[number], counts[number]) for number in commonest if counts[number]]
        rows.append({"size": size, "support": support[:, cluster], "labels": labels})
    return rows


def _charts(model: Model, evidence: Diagnostics) -> dict[str, str]:
    curves = {
        view.name[:30]: 100 * agreement.share_inside_by_rank(positions, model.clusters)
        for view, positions in zip(model.views[:_MAX_CURVES], evidence.view_neighbors, strict=False)
    }
    charts = {
        "depth": pictures.line_chart(
            curves, "Rank of the neighbour", "In the same cluster (%)", mark=model.n_neighbors
        )
    }
    if evidence.evidence:
        used = int(model.clusters.max()) + 1
        charts["gaps"] = pictures.gap_chart(dict(evidence.evidence), evidence.suggested, used)
    if evidence.convergence:
        charts["convergence"] = pictures.line_chart(
            {"": evidence.convergence}, "Step", "Difference"
        )
    return charts
