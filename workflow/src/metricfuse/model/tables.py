"""The result tables. Rows are sorted by ID, so they do not depend on the order of the input."""

import re
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from metricfuse.data.graph import NeighborGraph
from metricfuse.data.ids import counting_key
from metricfuse.evaluation.association import Association
from metricfuse.io.model import Model, save_model
from metricfuse.io.neighbor_table import write_neighbor_table
from metricfuse.io.tables import write_table
from metricfuse.model.cautions import UNRELATED
from metricfuse.model.diagnostics import Diagnostics
from metricfuse.model.placement import confidence
from metricfuse.neighbors.agreement import agreement

Order = np.ndarray | None  # the `id_order`, if it is at hand
MARKER_COLUMNS = ("cluster", "view", "feature", "direction", "effect_size", "adjusted_p")
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?!\d*\.?\d*$))")


def write_results(folder: Path, model: Model, diagnostics: Diagnostics) -> None:
    """Everything that labels have no part in."""
    ids, order = model.ids, id_order(model.ids)
    write_neighbors(folder / "neighbors.tsv", ids, model.neighbors, ids, model.top, order)
    if model.is_clustered:
        write_clusters(folder / "clusters.tsv", ids, model.clusters, order)
        columns = sample_columns(model, diagnostics.sample_weights)
        write_samples(folder / "samples.tsv", ids, columns, order)
        markers = ([row[key] for key in MARKER_COLUMNS] for row in diagnostics.markers)
        write_table(folder / "markers.tsv", MARKER_COLUMNS, markers)
    rows = view_rows(model, diagnostics)
    write_table(folder / "views.tsv", list(rows[0]), (list(row.values()) for row in rows))
    save_model(model, folder / "model.npz")


def neighbor_columns(graph: NeighborGraph, rows: np.ndarray, top: int) -> tuple[np.ndarray, ...]:
    """For each listed neighbour of some samples: the sample, the rank, the neighbour, the score."""
    places, ranks = np.nonzero(graph.positions[rows, :top] >= 0)
    rows = rows[places]
    return rows, ranks + 1, graph.positions[rows, ranks], graph.values[rows, ranks]


def write_neighbors(
    path: str | Path,
    ids: Sequence[str],
    graph: NeighborGraph,
    others: Sequence[str],
    top: int,
    order: Order = None,
) -> None:
    order = id_order(ids) if order is None else order
    columns_of = partial(neighbor_columns, graph, top=top)
    write_neighbor_table(path, ids, others, order, columns_of)


def write_clusters(
    path: str | Path, ids: Sequence[str], clusters: np.ndarray, order: Order = None
) -> None:
    write_samples(path, ids, {"cluster": clusters + 1}, order)


def sample_columns(model: Model, sample_weights: np.ndarray | None) -> dict[str, np.ndarray]:
    weights = np.zeros((len(model.ids), len(model.views)))
    for number, view in enumerate(model.views):
        weights[view.rows, number] = max(model.weights[number], 1e-12)
    weights = weights if sample_weights is None else sample_weights
    columns = {}
    if model.is_clustered:
        columns["confidence"] = confidence(model.neighbors, model.clusters, model.clusters)
        columns |= zip(("map_x", "map_y"), model.reference.get("map", np.empty(0)).T, strict=False)
    return columns | weight_columns(model, weights)


def weight_columns(model: Model, weights: np.ndarray) -> dict[str, np.ndarray]:
    """A sample's weights sum to 1 over the views that hold it."""
    weights = weights / weights.sum(axis=1, keepdims=True)
    return {f"weight_{view.name}": weights[:, v] for v, view in enumerate(model.views)}


def write_samples(
    path: str | Path, ids: Sequence[str], columns: Mapping[str, np.ndarray], order: Order = None
) -> None:
    order = id_order(ids) if order is None else order
    cells = (rounded(column)[order].tolist() for column in columns.values())
    write_table(
        path, ("id", *columns), zip((ids[row] for row in order.tolist()), *cells, strict=True)
    )


def write_covariates(path: Path, found: Sequence[Association]) -> None:
    rows = ((*row[:3], f"{row.effect_size:.3f}", *(f"{p:.3g}" for p in row[4:])) for row in found)
    write_table(path, Association._fields, rows)


def rounded(column: np.ndarray) -> np.ndarray:
    return column.astype(float).round(4) if column.dtype.kind == "f" else column


def view_rows(model: Model, diagnostics: Diagnostics) -> list[dict[str, str]]:
    table = agreement([*diagnostics.view_neighbors, model.neighbors.positions]).correlations
    rows = []
    for number, view in enumerate(model.views):
        others = np.delete(table[number, :-1], number)
        others = others[np.isfinite(others)]
        rows.append(
            {
                "view": view.name,
                "weight": f"{model.weights[number]:.6g}",
                "samples": str(view.n_samples),
                "features": str(view.preparation.n_features) if view.holds_features else "",
                "kind": view.kind,
                "data_type": getattr(view.preparation, "data_type", ""),
                "scaling": getattr(view.preparation, "scaling", ""),
                "metric": view.metric or "",
                "agreement_with_views": _rounded(others.mean() if len(others) else None),
                "agreement_with_fusion": _rounded(table[number, -1]),
                "verdict": UNRELATED * (number in diagnostics.unrelated),
                "cluster_stability": _rounded(diagnostics.stability),
            }
        )
    return rows


def _rounded(value: float | None) -> str:
    return "" if value is None or np.isnan(value) else f"{value:.3f}"


def id_order(ids: Sequence[str]) -> np.ndarray:
    keys = list(map(counting_key, ids))
    return np.array(sorted(range(len(ids)), key=keys.__getitem__))


def warn_of_formulas(names: Sequence[str]) -> None:
    """An escaped ID would no longer match the user's other files, so IDs are written unchanged."""
    if formulas := [name for name in names if _FORMULA.match(name)]:
        warnings.warn(
            f"a spreadsheet would run names such as {min(formulas)!r} as formulas. The tables "
            "hold them unchanged, so import their columns as text rather than opening the files",
            stacklevel=2,
        )
