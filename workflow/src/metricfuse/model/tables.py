"""The result tables. Rows are sorted by ID, so they do not depend on the order of the input."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from metricfuse.data.ids import counting_key
from metricfuse.io.model import Model
from metricfuse.io.tables import write_table
from metricfuse.model.diagnostics import Evidence
from metricfuse.neighbors.agreement import overlap, overlaps
from metricfuse.own.neighbors import Neighbors

UNRELATED = "agrees with no other view"
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?!\d*\.?\d*$))")


def write_samples(
    folder: Path,
    ids: Sequence[str],
    neighbors: Neighbors,
    neighbor_ids: Sequence[str],
    clusters: np.ndarray,
    top: int,
) -> None:
    """Write neighbors.tsv and clusters.tsv."""
    order, positions, scores = (
        id_order(ids),
        neighbors.positions[:, :top],
        neighbors.scores[:, :top],
    )
    write_table(
        folder / "neighbors.tsv",
        ("id", "rank", "neighbor", "score"),
        (
            (ids[row], rank + 1, neighbor_ids[position], f"{score:.6g}")
            for row in order
            for rank, (position, score) in enumerate(
                zip(positions[row].tolist(), scores[row].tolist(), strict=True)
            )
            if position >= 0
        ),
    )
    rows = ((ids[row], clusters[row] + 1) for row in order)
    write_table(folder / "clusters.tsv", ("id", "cluster"), rows)


def view_rows(model: Model, evidence: Evidence) -> list[dict[str, str]]:
    rows, view_neighbors = [], evidence.view_neighbors
    stability = "" if evidence.stability is None else f"{evidence.stability:.3f}"
    table = overlaps(list(view_neighbors))
    for number, view in enumerate(model.views):
        others = [o.above_chance for v, o in enumerate(table[number]) if v != number and o.pairs]
        with_fusion = overlap(view_neighbors[number], model.neighbors.positions)
        rows.append(
            {
                "view": view.name,
                "weight": f"{view.weight:.6g}",
                "samples": str(len(view.rows)),
                "features": "" if view.features is None else str(view.features.shape[1]),
                "kind": view.kind,
                "data_type": view.data_type or "",
                "scaling": view.scaling or "",
                "metric": view.metric or "",
                "agreement_with_views": f"{np.mean(others):.3f}" if others else "",
                "agreement_with_fusion": f"{with_fusion.above_chance:.3f}".replace("nan", ""),
                "verdict": UNRELATED * (number in evidence.unrelated),
                "cluster_stability": stability,
            }
        )
    return rows


def write_views(folder: Path, model: Model, evidence: Evidence) -> None:
    rows = view_rows(model, evidence)
    write_table(folder / "views.tsv", list(rows[0]), (list(row.values()) for row in rows))


def id_order(ids: Sequence[str]) -> list[int]:
    return sorted(range(len(ids)), key=lambda position: counting_key(ids[position]))


def warn_of_formulas(names: Sequence[str]) -> None:
    """An escaped ID would no longer match the user's other files, so IDs are written unchanged."""
    if formulas := [name for name in names if _FORMULA.match(name)]:
        warnings.warn(
            f"a spreadsheet would run names such as {min(formulas)!r} as formulas. The tables "
            "hold them unchanged, so import their columns as text rather than opening the files",
            stacklevel=2,
        )
