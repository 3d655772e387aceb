"""Delimited text, plain or gzipped, as rows of cells."""

import csv
import gzip
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

from metricfuse._core.errors import InputError
from metricfuse.io.reading.cells import is_number
from metricfuse.io.reading.labels import labels_in_grid
from metricfuse.io.reading.table import Grid, Labels, Request, Row

_SEPARATORS = "\t;,|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.I)
_SAMPLED_LINES = 50
_SAMPLED_CHARACTERS = 20_000
_NOT_UTF8 = (
    'it is not UTF-8 text; in Excel, save it as "CSV UTF-8" or as .xlsx, '
    'not as "Unicode Text" (UTF-16) or plain "CSV"'
)


def read_views(request: Request) -> list[Grid]:
    if request.key is not None:
        raise InputError(f"a text file holds one view, so it has no part {request.key!r}")
    return [read_grid(request.path)]


def read_labels(request: Request, ids: Sequence[str]) -> Labels:
    return labels_in_grid(read_grid(request.path), request.key, ids)


def read_grid(path: Path) -> Grid:
    lines = [line for line in islice(_lines(path), _SAMPLED_LINES) if line.strip()]
    if not lines:
        raise InputError("the file is empty")
    declared = _SEPARATOR_LINE.fullmatch(lines[0])
    separator = declared[1] if declared else _separator(lines)
    cells_per_character = sum(line.count(separator) + 1 for line in lines) / sum(map(len, lines))
    return Grid(
        partial(_rows, path, separator),
        expected_cells=int(path.stat().st_size * cells_per_character),
        separator=separator,
    )


def _open(path: Path) -> TextIO:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rt", encoding="utf-8-sig")


def _lines(path: Path) -> Iterator[str]:
    try:
        with _open(path) as file:
            for number, line in enumerate(file, 1):
                if "\0" in line:
                    raise InputError(f"line {number} holds a NUL character, so {_NOT_UTF8}")
                # Left blank, not dropped, so that lines keep their numbers.
                yield "\n" if line.startswith("```") else line
    except UnicodeDecodeError:
        raise InputError(_NOT_UTF8) from None


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(lines: list[str]) -> str:
    """Of the separators that most lines have, the one that frees the most numbers."""
    scores = {}
    for separator in _SEPARATORS + " ":
        rows = [next(_split([line[:_SAMPLED_CHARACTERS]], separator)) for line in lines]
        later = rows[len(rows) // 2 :]
        if 2 * sum(len(row) > 1 for row in later) > len(later):
            numbers = sum(is_number(cell.strip()) for row in rows for cell in row)
            # Spaces also stand inside names, so they separate only if nothing else does.
            scores[separator] = (separator != " ", numbers, sum(len(row) > 1 for row in rows))
    return max(scores, key=scores.__getitem__, default="\t")


def _rows(path: Path, separator: str) -> Generator[Row, None, None]:
    lines = ("\n" if _SEPARATOR_LINE.fullmatch(line) else line for line in _lines(path))
    line = 1
    try:
        for cells in _split(lines, separator):
            if cells and cells[-1].endswith("\n") and cells[-1].count("\n") > 1:
                raise csv.Error
            stripped = list(map(str.strip, cells))
            if any(stripped):
                yield Row(line, stripped)
            line += 1 + "".join(cells).count("\n")
    except csv.Error:
        raise InputError(f"line {line} opens a quotation mark that is never closed") from None
