"""What a file holds before its meaning is known: rows of text, or a matrix with names."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from metricfuse._core.arrays import Matrix
from metricfuse.data.ids import examples
from metricfuse.data.view import Kind
from metricfuse.io.reading.categories import coded, holds_categories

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
    texts: dict[str, list[str]] = field(default_factory=dict)  # columns beside the matrix
    levels: dict[int, list[str]] = field(default_factory=dict)  # as those of a View

    def with_categories(self) -> Self:
        """The columns of categories join the matrix as codes, and other text is left out."""
        texts = self.texts
        codes = {name: coded(texts[name]) for name in texts if holds_categories(name, texts[name])}
        table = replace(self, texts={name: texts[name] for name in texts if name not in codes})
        if not codes:
            return table.without_texts()
        width = self.matrix.shape[1]
        return replace(
            table.without_texts().noting(f"Columns of categories: {examples(codes, 10)}."),
            matrix=np.column_stack([self.matrix, *(values for values, _ in codes.values())]),
            column_names=None if self.column_names is None else [*self.column_names, *codes],
            levels={width + place: own for place, (_, own) in enumerate(codes.values())},
        )

    def without_texts(self) -> Self:
        note = f"Columns of text or labels were left out: {examples(self.texts, 10)}."
        return replace(self.noting(note), texts={}) if self.texts else self

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def transposed(self, why: str) -> Self:
        return replace(
            self.without_texts().noting(f"Samples were read from the columns, {why}."),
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
