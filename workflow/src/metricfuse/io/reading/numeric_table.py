"""Turn rows of text into a matrix with sample IDs and feature names."""

import re
from array import array
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from metricfuse._core import limits
from metricfuse._core.errors import InputError, naming
from metricfuse.data.ids import shown, tidy
from metricfuse.io.reading.categories import DATE
from metricfuse.io.reading.cells import (
    heads_ids,
    heads_known_classes,
    is_missing,
    is_text,
    number_in,
    uses_decimal_comma,
)
from metricfuse.io.reading.layout import Layout, NoNumbersError, find_layout
from metricfuse.io.reading.table import Grid, Row, Table

_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum|mean|average", re.I)
_DRESSED_NUMBER = re.compile(r"\W{0,3}\d|[A-Z]{3} \d")
_LEADING_ZERO = re.compile(r"0\d+")
_CHECK_EVERY_CELLS = 20_000_000
# In a shorter column, whole numbers often differ by chance.
_MIN_NUMERIC_IDS = 5


def numeric_table(grid: Grid) -> Table:
    layout = find_layout(grid.head)
    limits.check_values(grid.expected_cells)
    header = layout.header
    id_place, notes = _id_column(grid, layout)
    others = [place for place in range(layout.width) if place != id_place]
    words = [place for place in others if _is_annotation(layout, place)]
    body = [row.cells for row in grid.rows() if row.line >= layout.body[0].line] if words else []
    texts = {
        tidy(header[place]) if header else str(place + 1): [
            tidy(cells[place]) if place < len(cells) else "" for cells in body
        ]
        for place in words
    }
    left_out = {*words, *_row_number_column(layout, id_place), *_spacer_columns(layout)}
    places = [place for place in others if place not in left_out]
    if not places and not words:
        raise NoNumbersError("the table has no column of numbers")

    first_cells = (
        (row.line, row.cells[place])
        for row in layout.body
        for place in places
        if place < len(row.cells)
    )
    decimal_comma = uses_decimal_comma(first_cells, grid.separator)
    if decimal_comma:
        notes += ("Commas were read as decimal marks.",)
    matrix, ids, short_line = _read_body(grid, layout, id_place, places, decimal_comma)
    return Table(
        matrix,
        row_names=ids,
        column_names=[tidy(header[place]) for place in places] if header else None,
        key=grid.key,
        notes=(*grid.notes, *layout.notes, *notes),
        corner=header[id_place] if header and id_place is not None else "",
        short_line=short_line,
        texts=texts,
    )


def refuse_summary_row(line: int, sample: str) -> None:
    if _SUMMARY.fullmatch(sample):
        raise InputError(
            f"line {line}, {shown(sample)}, looks like a row of totals, not a sample; "
            "remove it, or give it another ID"
        )


def _id_column(grid: Grid, layout: Layout) -> tuple[int | None, tuple[str, ...]]:
    header = layout.header or []
    texts = [place for place in range(layout.width) if layout.holds_text(place)]
    distinct = [place for place in texts if _all_differ(layout.column(place))]
    named = [place for place, name in enumerate(header) if heads_ids(name)]
    if 0 in named or 0 in distinct:
        return 0, ()
    first_is_unnamed = bool(header) and not header[0] and any(layout.column(0))
    if first_is_unnamed and not _counts_rows(layout.column(0)):
        return 0, ()
    # A heading such as "index" may also name a measurement, which repeats or has decimals.
    named = [p for p in named if p in texts or _could_be_ids(layout.column(p))]
    if 0 in texts and not named:
        return 0, ()
    if elsewhere := named or [p for p in distinct if not _is_dressed(layout.column(p))]:
        return elsewhere[0], (f"Column {elsewhere[0] + 1} was read as the IDs.",)
    if first_is_unnamed:
        return 0, ()
    return _numeric_first_column(grid, layout)


def _numeric_first_column(grid: Grid, layout: Layout) -> tuple[int | None, tuple[str, ...]]:
    """Whole numbers that never repeat are IDs if they do not look like the other columns."""
    has_padded = any(map(_LEADING_ZERO.fullmatch, layout.column(0)))
    if layout.width > 1 and has_padded and _all_differ(layout.column(0)):
        return 0, ("The first column was read as IDs, because of its leading zeros.",)
    if layout.width < 2 or not _could_be_ids(layout.column(0)):
        return None, ()
    column = [row.cells[0] for row in grid.rows() if row.line >= layout.body[0].line]
    if not _could_be_ids(column):
        return None, ()
    as_ids = 0, ("The first column was read as IDs, because its whole numbers never repeat.",)
    if any(is_text(cell) or _LEADING_ZERO.fullmatch(cell) for cell in column):
        return as_ids
    if layout.header and set(column) == set(layout.header[1:]):
        return 0, ()
    if len(column) < _MIN_NUMERIC_IDS or len(column) == layout.width:
        return None, ()
    others_are_whole = all(cell.isdigit() for row in layout.body for cell in row.cells if cell)
    if _counts_rows(column) or (layout.header and not others_are_whole):
        return as_ids
    return None, ("The first column was read as values; if it holds IDs, head it 'id'.",)


def _all_differ(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells)


def _could_be_ids(cells: Sequence[str]) -> bool:
    return _all_differ(cells) and all(cell.isdecimal() or is_text(cell) for cell in cells)


def _counts_rows(cells: Sequence[str]) -> bool:
    return any(set(cells) == {str(start + i) for i in range(len(cells))} for start in (0, 1))


def _is_dressed(cells: Sequence[str]) -> bool:
    """Whether these are numbers with a unit, a currency or grouped digits."""
    given = [cell for cell in cells if not is_missing(cell)]
    dressed = [cell for cell in given if _DRESSED_NUMBER.match(cell) and not DATE.fullmatch(cell)]
    return 2 * len(dressed) > len(given)


def _is_annotation(layout: Layout, place: int) -> bool:
    """A column that mixes numbers with words is not one, so that its faults are named."""
    if layout.header and heads_known_classes(layout.header[place]):
        return True
    cells = [cell for cell in layout.column(place) if not is_missing(cell)]
    worded = [cell for cell in cells if is_text(cell) or cell.isalpha()]
    return any(map(is_text, cells)) and worded == cells and not _is_dressed(cells)


def _row_number_column(layout: Layout, id_place: int | None) -> list[int]:
    """R and pandas write row numbers in front of a table that has its own IDs."""
    is_unnamed = layout.header is not None and not layout.header[0]
    return [0] if id_place and is_unnamed else []


def _spacer_columns(layout: Layout) -> list[int]:
    names = enumerate(layout.header or [])
    return [place for place, name in names if not name and not any(layout.column(place))]


def _read_body(
    grid: Grid, layout: Layout, id_place: int | None, places: list[int], decimal_comma: bool
) -> tuple[np.ndarray, list[str] | None, int | None]:
    values, ids = array("d"), []
    width, short_line, checked = layout.width, None, 0
    n_rows = 0
    last = layout.body[0]
    for row in grid.rows():
        if row.line < layout.body[0].line:
            continue
        if row.reach > width:
            raise InputError(
                f"line {row.line} has {row.reach} cells, and "
                f"{'the header has' if layout.header else 'the lines above have'} {width}; "
                "quote any name or number that holds the separator"
            )
        if len(row.cells) < width:
            short_line = short_line or row.line
            row = Row(row.line, row.cells + [""] * (width - len(row.cells)))
        if id_place is not None:
            ids.append(row.cells[id_place])
        values.extend(_numbers(row, [row.cells[p] for p in places], places, layout, decimal_comma))
        if len(values) > checked + _CHECK_EVERY_CELLS:  # A gzipped file hides its size.
            limits.check_values(checked := len(values))
        last, n_rows = row, n_rows + 1
    if ids:
        refuse_summary_row(last.line, ids[-1])
    return np.frombuffer(values).reshape(n_rows, len(places)), ids or None, short_line


def _numbers(
    row: Row, cells: Sequence[str], places: list[int], layout: Layout, decimal_comma: bool
) -> list[float]:
    joined = "\n".join(cells)
    # float() alone would take 1_000, and 1.234 among decimal commas.
    if "_" not in joined and not (decimal_comma and "." in joined):
        plain = (cell.replace(",", ".") for cell in cells) if decimal_comma else cells
        with suppress(ValueError):
            return list(map(float, plain))
    numbers: list[float] = []
    try:
        numbers.extend(number_in(cell, decimal_comma) for cell in cells)
    except InputError:
        place = places[len(numbers)]
        column = shown(layout.header[place]) if layout.header else place + 1
        with naming(f"line {row.line}, column {column}"):
            raise
    return numbers
