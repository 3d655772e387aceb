"""Write the report of a fusion. It needs neighbour lists only, whatever the method was."""

import math
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from metricfuse import __version__
from metricfuse._core.messages import counted
from metricfuse.evaluation.label_scores import Score, label_scores
from metricfuse.io.atomic import write_text
from metricfuse.io.model import Model
from metricfuse.model import refits
from metricfuse.model.config import entry_text
from metricfuse.model.diagnostics import Evidence
from metricfuse.model.tables import view_rows
from metricfuse.neighbors import agreement
from metricfuse.own.clusters import STABLE
from metricfuse.own.labels import Labels
from metricfuse.own.methods import METHODS
from metricfuse.report import pictures
from metricfuse.report.explorer import explorer_data, maps
from metricfuse.report.html import templates_of

_PACKAGES = ("numpy", "scipy", "scikit-learn", "numba", "pandas")
_MOST_CLUSTERS_LISTED = 40
_MOST_CURVES = 7


def write_report(
    path: Path, model: Model, evidence: Evidence, labels: Labels | None
) -> list[Score]:
    """Returns the scores against the labels, if there are any."""
    seed = evidence.entry["seed"]
    names, classes = (labels.names, labels.classes) if labels else ([], None)
    scores = [] if classes is None else label_scores(model, evidence.view_neighbors, classes, seed)
    lists = [model.neighbors.positions, *evidence.view_neighbors]
    points, order = maps(lists, model.clusters, seed)
    sizes = np.bincount(model.clusters)
    views_held = np.bincount(np.concatenate([view.rows for view in model.views]))
    page = _template().render(
        model=model,
        evidence=evidence,
        method=METHODS[model.method].title,
        depth=agreement.DEPTH,
        shown=points.shape[1],
        sizes=sizes.tolist(),
        incomplete=int((views_held < len(model.views)).sum()),
        most_refitted=refits.MOST_SAMPLES,
        views=view_rows(model, evidence),
        notes=[*evidence.notes, *(labels.notes if labels else ())],
        scores=scores,
        overlaps=agreement.overlaps(lists),
        stable=STABLE,
        held_out_means=[
            np.mean([row[key] for row in evidence.held_out_views] or 0)
            for key in ("fused", "mean", "best")
        ],
        clusters=_cluster_rows(model, lists, names, classes),
        runners_up=_runners_up(evidence.gaps),
        heat_maps=[pictures.heat_map(positions, order) for positions in lists],
        charts=_charts(model, evidence),
        config=entry_text(evidence.entry, labels.source if labels else None),
        versions={
            "metricfuse": __version__,
            "Python": platform.python_version(),
            **{package: version(package) for package in _PACKAGES},
        },
        data=explorer_data(model, lists, points, classes, evidence.images)
        | {"labels": names, "sizes": sizes.tolist()},
    )
    write_text(path, page)
    return scores


def _template() -> Any:
    environment = templates_of("metricfuse.report")
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["counted"] = counted
    environment.filters["percent"] = lambda x: f"{round(100 * x)}%" if np.isfinite(x) else ""
    environment.tests["finite"] = math.isfinite
    return environment.get_template("fusion.html")


def _runners_up(gaps: list[float]) -> list[int]:
    """The next best numbers of clusters, if their evidence is worth a look."""
    ranked = sorted(range(len(gaps)), key=lambda place: -gaps[place])
    return [place + 2 for place in ranked[1:3] if gaps[place] > max(gaps) / 4]


def _cluster_rows(
    model: Model, lists: list[np.ndarray], names: list[str], classes: np.ndarray | None
) -> list[dict[str, Any]]:
    support = np.array([agreement.cluster_support(view, model.clusters) for view in lists[1:]])
    rows = []
    for cluster, size in enumerate(np.bincount(model.clusters)[:_MOST_CLUSTERS_LISTED]):
        labels = []
        if classes is not None:
            counts = np.bincount(classes[(model.clusters == cluster) & (classes >= 0)])
            commonest = np.argsort(-counts, kind="stable")[:3]
            labels = [(names[number], counts[number]) for number in commonest if counts[number]]
        rows.append({"size": size, "support": support[:, cluster], "labels": labels})
    return rows


def _charts(model: Model, evidence: Evidence) -> dict[str, str]:
    curves = {
        view.name[:30]: 100 * agreement.share_inside_by_rank(positions, model.clusters)
        for view, positions in zip(
            model.views[:_MOST_CURVES], evidence.view_neighbors, strict=False
        )
    }
    charts = {
        "depth": pictures.line_chart(
            curves, "Rank of the neighbour", "In the same cluster (%)", mark=model.n_neighbors
        )
    }
    if evidence.gaps:
        used = int(model.clusters.max()) + 1
        charts["gaps"] = pictures.gap_chart(evidence.gaps, evidence.suggested, used)
    if evidence.convergence:
        charts["convergence"] = pictures.line_chart(
            {"": evidence.convergence}, "Step", "Difference"
        )
    return charts
