"""Tables by sample. Rows are sorted by ID, so they do not depend on the order of the input."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from metricfuse._core.messages import counted
from metricfuse.data.graph import NeighborGraph
from metricfuse.data.ids import counting_key, escaped
from metricfuse.io.tables import write_table

Order = np.ndarray | None  # the `id_order`, if it is at hand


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
    from metricfuse.io.neighbor_table import write_neighbor_table  # Arrow is slow to import.

    order = id_order(ids) if order is None else order
    columns_of = partial(neighbor_columns, graph, top=top)
    write_neighbor_table(path, ids, others, order, columns_of)


def write_clusters(
    path: str | Path, ids: Sequence[str], clusters: np.ndarray, order: Order = None
) -> None:
    write_samples(path, ids, {"cluster": clusters + 1}, order)


def write_samples(
    path: str | Path, ids: Sequence[str], columns: Mapping[str, np.ndarray], order: Order = None
) -> None:
    order = id_order(ids) if order is None else order
    cells = (rounded(column)[order].tolist() for column in columns.values())
    write_table(path, ("id", *columns), zip(np.array(ids, object)[order], *cells, strict=True))


def rounded(column: np.ndarray) -> np.ndarray:
    return column.astype(float).round(4) if column.dtype.kind == "f" else column


def id_order(ids: Sequence[str]) -> np.ndarray:
    # Samples without IDs are numbered, and there may be millions.
    if (digits := "".join(ids)).isascii() and digits.isdigit() and max(map(len, ids)) < 19:
        numbers = np.fromiter(map(int, ids), np.int64)
        if (np.diff(numbers[order := np.argsort(numbers)]) > 0).all():
            return order
    keys = list(map(counting_key, ids))
    return np.array(sorted(range(len(ids)), key=keys.__getitem__))


def formula_notes(names: Iterable[str]) -> list[str]:
    if not (formulas := {name for name in names if escaped(name) != name}):
        return []
    return [
        f"In the tables, {counted(len(formulas), 'name')} that a spreadsheet would run as a "
        f"formula, such as {min(formulas)}, got a leading '."
    ]
