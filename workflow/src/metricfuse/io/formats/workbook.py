"""Tell the sheets of a workbook that are views from those that hold labels or remarks."""

from collections.abc import Sequence
from dataclasses import replace

from metricfuse._core.errors import InputError
from metricfuse.data.ids import examples
from metricfuse.io.formats.excel import read_sheets
from metricfuse.io.reading.cells import heads_labels, is_number
from metricfuse.io.reading.labels import labels_in_grid
from metricfuse.io.reading.neighbors import holds_lists
from metricfuse.io.reading.table import Grid, Labels, Request


def read_views(request: Request) -> list[Grid]:
    sheets = read_sheets(request.path, request.key)
    views = [sheet for sheet in sheets if _is_view(sheet)]
    if len(views) in (0, len(sheets)):
        return sheets
    others = [str(sheet.key) for sheet in sheets if sheet not in views]
    note = f"Sheets of labels or remarks were left out: {examples(others, 10)}."
    return [replace(views[0], notes=(note,)), *views[1:]]


def read_labels(request: Request, ids: Sequence[str]) -> Labels:
    """`key` is SHEET, SHEET:COLUMN, or in a workbook of one sheet, COLUMN."""
    path, key = request.path, request.key
    sheets = {str(sheet.key): sheet for sheet in read_sheets(path)}
    name, _, column = (key or "").partition(":")
    if name in sheets:
        return labels_in_grid(sheets[name], column or None, ids)
    likely = [sheet for sheet in sheets.values() if len(sheets) == 1 or _holds_labels(sheet)]
    if len(likely) != 1:
        raise InputError(f"choose the sheet of labels with FILE:SHEET, from {examples(sheets, 10)}")
    return labels_in_grid(likely[0], key, ids)


def _holds_labels(sheet: Grid) -> bool:
    first = sheet.head[0]
    return heads_labels(str(sheet.key)) or (first.reach == 2 and heads_labels(first.cells[1]))


def _is_view(sheet: Grid) -> bool:
    if _holds_labels(sheet):
        return False
    later = sheet.head[len(sheet.head) // 2 :]
    with_numbers = sum(any(map(is_number, row.cells)) for row in later)
    return (len(sheet.head) > 1 and 2 * with_numbers > len(later)) or holds_lists(sheet)
