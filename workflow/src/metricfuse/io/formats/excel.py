"""The sheets of an .xlsx workbook, as rows of cells."""

import datetime
import warnings
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from metricfuse._core.errors import InputError
from metricfuse.data.ids import examples
from metricfuse.io.formats.libraries import parsing
from metricfuse.io.reading.cells import as_text
from metricfuse.io.reading.table import Grid, Row


def read_sheets(path: Path, key: str | None = None) -> list[Grid]:
    """The sheet called `key`, or all that are visible and not empty."""
    with _workbook(path) as workbook:
        visible = {sheet.title: sheet.sheet_state == "visible" for sheet in workbook.worksheets}
    if key is not None and key not in visible:
        raise InputError(f"it has no sheet {key!r}; it has {examples(visible, 10)}")
    names = [key] if key else [name for name in visible if visible[name]]
    grids = [Grid(partial(_rows, path, name), name) for name in names]
    if not (filled := [grid for grid in grids if grid.head]):
        raise InputError("it has no cell with a value")
    return filled


@contextmanager
def _workbook(path: Path) -> Iterator[Any]:
    import openpyxl

    with parsing("Excel"):
        with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
            workbook = openpyxl.load_workbook(path, read_only=True, data_only=True)
        with closing(workbook):
            yield workbook


def _rows(path: Path, name: str) -> Generator[Row, None, None]:
    with _workbook(path) as workbook:
        sheet = workbook[name]
        sheet.reset_dimensions()  # Some programs state a wrong size.
        width = 0
        for line, row in enumerate(sheet.iter_rows(), 1):
            cells = [_text(cell) for cell in row]
            if any(cells):
                # A sheet does not store empty cells at the end of a row.
                width = max(width, len(cells))
                yield Row(line, cells + [""] * (width - len(cells)))


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    # The format 000 is how a sheet shows 7 as the ID 007.
    if type(value) is int and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return as_text(value)
