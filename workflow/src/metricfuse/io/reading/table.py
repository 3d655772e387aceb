"""What a file holds before its meaning is known: rows of text, or a matrix with names."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from metricfuse._core.arrays import Matrix
from metricfuse.data.view import Kind

_HEAD_ROWS = 200
_HEAD_CELLS = 100_000
_MIN_HEAD_ROWS = 20


class Row(NamedTuple):
    line: int
    cells: list[str]  # without outer spaces; at least one is not empty

    @property
    def reach(self) -> int:
        """The number of cells up to the last one that is not empty."""
        return next(end for end in range(len(self.cells), 0, -1) if self.cells[end - 1])


@dataclass(frozen=True)
class Grid:
    """The rows of a text file or a sheet. Each call of `rows` reads them again."""

    rows: Callable[[], Generator[Row, None, None]]
    key: str | None = None
    notes: tuple[str, ...] = ()
    expected_cells: int = 0  # an estimate, for the memory check
    separator: str | None = None

    @cached_property
    def head(self) -> list[Row]:
        """Enough of the first rows to tell the layout."""
        head, cells = [], 0
        with closing(self.rows()) as rows:
            for row in rows:
                head.append(row)
                cells += len(row.cells)
                is_enough = cells > _HEAD_CELLS and len(head) >= _MIN_HEAD_ROWS
                if is_enough or len(head) == _HEAD_ROWS:
                    break
        return head


@dataclass(frozen=True, eq=False)
class Table:
    matrix: Matrix
    row_names: list[str] | None = None
    column_names: list[str] | None = None
    key: str | None = None  # its name within the file
    notes: tuple[str, ...] = ()
    kind: Kind | None = None  # if the file says so
    corner: str = ""  # the heading of the row names
    oriented: bool = False  # True if the samples are known to be in rows
    short_line: int | None = None  # the first line that ends early, as those of a triangle do
    images: list[Path] | None = None

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def transposed(self, why: str) -> Self:
        return replace(
            self.noting(f"Samples were read from the columns, {why}."),
            matrix=self.matrix.T,
            row_names=self.column_names,
            column_names=self.row_names,
            oriented=True,
        )


class Labels(NamedTuple):
    ids: list[str] | None
    values: list[str]
    notes: tuple[str, ...] = ()


class Request(NamedTuple):
    """What a format is asked to read."""

    path: Path
    key: str | None = None
    descriptors: Sequence[str] | None = None
    as_lists: bool = False  # whether the views are known to be neighbour lists
    is_query: bool = False  # whether they compare new samples with fitted ones
