"""Tab-separated tables, with every cell as text. None runs as a formula."""

import csv
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from metricfuse._core.errors import InputError
from metricfuse.data.ids import escaped, unescaped
from metricfuse.io.atomic import replacing
from metricfuse.io.store import positions_of

# The columns in which a table of labels may give days of follow-up, and 1 if it ended in death.
SURVIVAL = ("time", "event")
_ROWS_PER_BLOCK = 4096


def write_table(path: str | Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    rows = iter(rows)
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(map(escaped, columns))
        # By columns, since a column of numbers needs no look at each cell.
        while block := list(islice(rows, _ROWS_PER_BLOCK)):
            writer.writerows(zip(*map(_cells, zip(*block, strict=True)), strict=True))


def _cells(column: Sequence[Any]) -> Sequence[Any]:
    if not any(issubclass(kind, str) for kind in set(map(type, column))):
        return column
    return [escaped(cell) if isinstance(cell, str) else cell for cell in column]


def read_table(path: str | Path) -> list[dict[str, str]]:
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        header, *rows = [
            list(map(unescaped, row)) for row in csv.reader(file, delimiter="\t") if row
        ] or [[]]
    return [dict(zip(header, row, strict=False)) for row in rows]


def read_labels(path: str | Path, ids: Sequence[str], column: str = "label") -> list[str]:
    """The label of each of `ids`, joined by ID."""
    rows = read_table(path)
    if not rows or not {"id", column} <= rows[0].keys():
        raise InputError(f"{path} needs the tab-separated columns 'id' and {column!r}")
    return [rows[place][column] for place in positions_of(ids, [row["id"] for row in rows], path)]
