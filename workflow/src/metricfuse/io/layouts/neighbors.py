"""Read lists of nearest neighbours: one row a sample, one row a pair, or a matrix of positions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import sparse

from metricfuse._core import limits
from metricfuse._core.errors import InputError, naming
from metricfuse.data.ids import (
    checked_ids,
    examples,
    hash_order,
    numbered,
    refuse_near_misses,
    shown,
    tidy,
)
from metricfuse.data.lists import checked_lists
from metricfuse.io.formats.cells import is_missing, is_number, number_in
from metricfuse.io.formats.names import heads_ids
from metricfuse.io.formats.table import Grid, Row, Sheet, Table
from metricfuse.io.layouts.layout import skipped_lines

_NEIGHBOR_HEADINGS = {"neighbor", "neighbour", "neighbor_id", "neighbour_id"}
# The headings that can order a long list, and the sign that puts the best first.
_ORDERS = {"rank": 1, "distance": 1, "score": -1, "similarity": -1}
_PADDING = "-1"
_SAMPLED = 200
# Fewer rows could list each other by chance.
_MIN_MUTUAL = 20


def holds_lists(grid: Grid, sheet: Sheet | None = None) -> bool:
    """Whether a table is plainly neighbour lists: by its header, or by cells that name rows."""
    if _long_header(grid, _NEIGHBOR_HEADINGS) is not None:
        return True
    if sheet and (np.modf(sheet.matrix[-1])[0] > 0).any():
        return False  # Its numbers need not be turned into text.
    later = grid.head[len(grid.head) // 2 :]
    some = [cell for row in later for cell in row.cells[1:_SAMPLED]]
    if not any(map(is_number, some)) and (cells := [tidy(c) for c in some if not is_missing(c)]):
        firsts = [tidy(row.cells[0]) for row in grid.rows()]
        names = set(firsts)  # In a list of edges, they repeat.
        return (
            2 * sum(c in names for c in cells) > len(cells) and 1.1 * len(names) > len(firsts) - 1
        )
    return _lists_numeric_ids(grid, later)


def _lists_numeric_ids(grid: Grid, some_rows: list[Row]) -> bool:
    """Measurements can also be whole numbers, but they repeat, or do not cover the IDs."""
    for row in some_rows:
        cells = row.cells[1 : row.reach]
        if not all(map(str.isdecimal, row.cells[:3])) or len(set(cells)) < max(len(cells), 3):
            return False
    rows = [row.cells for row in grid.rows() if row.cells[0].isdecimal()]
    names = {cells[0] for cells in rows}
    listed = {cell for cells in rows for cell in cells[1:]} - {"", _PADDING}
    is_square = len(rows) <= max(map(len, rows), default=0)
    return not is_square and listed <= names and len(listed) > 0.8 * len(rows)


def holds_positions(table: Table) -> bool:
    """Whether rows list the positions of rows: each its own first, or those that list it too."""
    matrix = table.matrix
    n, width = matrix.shape
    if sparse.issparse(matrix) or not 3 <= width <= n:
        return False
    for rows in (matrix[:1], matrix):  # The first row settles it for most tables.
        ordered = np.sort(rows, axis=1)
        repeats = (np.diff(ordered, axis=1) == 0) & (ordered[:, 1:] >= 0)
        if repeats.any() or not ((rows == rows.round()) & (rows >= -1) & (rows <= n)).all():
            return False
    base = int(matrix.max() == n)
    # An exact duplicate can come before the sample itself.
    if np.mean(matrix[:, 0] == np.arange(n) + base) >= 0.9:
        return True
    if n < _MIN_MUTUAL or 2 * width > n or len(np.unique(matrix)) < 0.8 * n:
        return False
    nearest = matrix[:, 0].astype(np.intp) - base
    return bool((matrix[nearest] - base == np.arange(n)[:, None]).any(axis=1).mean() > 0.6)


def searched_by(table: Table, others: Sequence[Table]) -> Table | None:
    """The lists whose distances a table holds, as a search returns both: each row is sorted."""
    n, width = table.matrix.shape
    if table.kind == "neighbors" or sparse.issparse(table.matrix) or not 3 <= width <= n:
        return None
    rows = table.matrix[:_SAMPLED]
    if not ((rows[:, 1:] >= rows[:, :-1]).all() or (rows[:, 1:] <= rows[:, :-1]).all()):
        return None
    alike = (t for t in others if t.matrix.shape in ((n, width), (n, width - 1)) and t is not table)
    return next((t for t in alike if t.kind == "neighbors" or holds_positions(t)), None)


def lists_in_grid(grid: Grid, fitted: Sequence[str] | None) -> Table:
    limits.check_values(3 * grid.expected_cells)  # Text takes more room than numbers.
    if (header := _long_header(grid, _NEIGHBOR_HEADINGS | {"target"})) is not None:
        ids, lists = _long_lists(grid, header)
        return _by_id(ids, lists, fitted, grid.key, grid.notes)
    rows, notes = _wide_rows(grid, fitted)
    ids = [tidy(row.cells[0]) for row in rows]
    known = set(fitted or ids)
    lists = [
        [tidy(c) for c in row.cells[1:] if c in known or not (is_missing(c) or c == _PADDING)]
        for row in rows
    ]
    listed = {cell for cells in lists for cell in cells}
    are_numbers = all(cell.isdecimal() for cell in listed)
    has_no_id_column = are_numbers and len(set(ids)) < len(ids) and all(map(str.isdecimal, ids))
    if not has_no_id_column and (not are_numbers or not listed.isdisjoint(known)):
        return _by_id(checked_ids(ids), lists, fitted, grid.key, (*grid.notes, *notes))
    if has_no_id_column:
        lists = [[first, *others] for first, others in zip(ids, lists, strict=True)]
    positions = _padded([[int(cell) for cell in cells] for cells in lists])
    table = Table(positions, None if has_no_id_column else ids, None, grid.key, grid.notes + notes)
    return lists_in_matrix(table, fitted)


def lists_in_matrix(table: Table, fitted: Sequence[str] | None) -> Table:
    """Lists of row positions, counted from 0 or from 1."""
    if sparse.issparse(table.matrix):
        raise InputError("a sparse matrix is no list of neighbours; give its kind as distance")
    matrix = np.nan_to_num(table.matrix, nan=-1, posinf=0.5, neginf=0.5)
    if (matrix != np.floor(matrix)).any():
        value = table.matrix[matrix != np.floor(matrix)][0]
        raise InputError(f"neighbour lists hold IDs or row positions, not values such as {value:g}")
    ids = checked_ids(table.row_names) if table.row_names else None
    n = len(fitted or matrix)
    if fitted is not None and set(fitted) != set(numbered(n)):
        raise InputError(f"its lists must name fitted samples, such as {examples(fitted)}")
    base, note = _first_position(matrix, n, is_query=fitted is not None)
    if matrix.max() >= n + base:
        raise InputError(f"it lists the position {matrix.max():.0f}, but there are {n:,} samples")
    positions = np.maximum(matrix - base, -1).astype(np.intp)
    if fitted is not None:
        places = np.argsort([int(sample) for sample in fitted])
        positions = np.where(positions < 0, -1, places[positions])
    return replace(
        table.noting(note),
        matrix=_tidied(positions, fitted),
        row_names=ids,
        column_names=list(fitted) if fitted else ids,
        kind="neighbors",
        oriented=True,
    )


def lists_in_graph(table: Table) -> Table:
    """A sparse matrix of distances gives only each sample's nearest, so it is read as lists."""
    graph = sparse.csr_array(table.matrix)
    if graph.shape[0] != graph.shape[1]:
        raise InputError(f"a sparse matrix of distances must be square, not {graph.shape}")
    if not (graph.data >= 0).all():
        raise InputError("a distance cannot be negative or missing")
    ids = checked_ids(table.row_names) if table.row_names else None
    ties = np.argsort(hash_order(ids or numbered(graph.shape[0])))
    lists = []
    for start, stop in pairwise(graph.indptr):
        columns = graph.indices[start:stop]
        lists.append(columns[np.lexsort((ties[columns], graph.data[start:stop]))].tolist())
    note = "Only some distances are given, so they were read as lists of nearest neighbours."
    matrix = _tidied(_padded(lists), None)
    return Table(matrix, ids, ids, table.key, (*table.notes, note), "neighbors", oriented=True)


def _first_position(matrix: np.ndarray, n: int, is_query: bool) -> tuple[int, str]:
    has_zero, has_last = (matrix == 0).any(), (matrix == n).any()
    if is_query and not has_zero and not has_last:
        raise InputError(
            "its positions could count from 0 or from 1; write the lists as a table with the "
            "columns id, rank and neighbor"
        )
    # MATLAB and R count from 1, and some pad with 0.
    base = int(has_last and (not has_zero or not (matrix[:, 0] == 0).any()))
    if not has_zero and not has_last:
        return 0, "Neighbours were taken for row positions counted from 0, though none is 0."
    return base, f"Neighbours were read as row positions, counted from {base}."


def _long_header(grid: Grid, headings: set[str]) -> Row | None:
    for row in [next(grid.rows())] if grid.typed else grid.head[:10]:
        names = [cell.lower() for cell in row.cells[: min(row.reach, _SAMPLED)]]
        if sum(name in headings for name in names) == 1 and len(names) > 1:
            return Row(row.line, ["neighbor" if name in headings else name for name in names])
    return None


def _long_lists(grid: Grid, header: Row) -> tuple[list[str], list[list[str]]]:
    names = header.cells
    target = names.index("neighbor")
    others = [p for p, name in enumerate(names) if p != target and name not in _ORDERS]
    if not others:
        raise InputError(f"line {header.line} has no column for the sample's own ID")
    own = max(others, key=lambda place: (heads_ids(names[place]), bool(names[place])))
    order = next((name for name in _ORDERS if name in names), None)
    entries = defaultdict(list)
    for line, cells in grid.rows():
        if line <= header.line:
            continue
        cells = cells + [""] * (len(names) - len(cells))
        with naming(f"line {line}"):
            if not cells[own] or not cells[target]:
                raise InputError("it needs both a sample and a neighbour")
            key = float(line)
            if order is not None:
                cell = cells[names.index(order)]
                key = _ORDERS[order] * number_in(cell, decimal_comma="," in cell)
                if np.isnan(key):
                    raise InputError(f"its {order} is missing")
        entries[tidy(cells[own])].append((key, tidy(cells[target])))
    lists = []
    for pairs in entries.values():
        if len({key for key, _ in pairs}) < len(pairs):
            pairs = [pairs[place] for place in hash_order([name for _, name in pairs])]
        lists.append([name for _, name in sorted(pairs, key=lambda pair: pair[0])])
    # An ID misspelt on one line would make a sample with a short list, which no list names.
    longest, listed = max(map(len, lists), default=0), set().union(*lists)
    strays = {sample for sample, pairs in entries.items() if len(pairs) < longest} - listed
    refuse_near_misses(strays, entries.keys() - strays, "some lines", "others")
    return checked_ids(entries), lists


def _wide_rows(grid: Grid, fitted: Sequence[str] | None) -> tuple[list[Row], tuple[str, ...]]:
    """The rows of lists, without the title and header above them."""
    rows = list(grid.rows())
    known = set(fitted or (tidy(row.cells[0]) for row in rows))

    def is_list(row: Row) -> bool:
        cells = [tidy(cell) for cell in row.cells[1:] if cell]
        if not row.cells[0] or heads_ids(row.cells[0]) or not cells:
            return False
        return not known.isdisjoint(cells) or all(map(is_number, cells))

    start = next((place for place, row in enumerate(rows) if is_list(row)), None)
    if start is None:
        start = min(1, len(rows))
    # Samples with empty lists may come first; a title is not named by any list.
    listed = {tidy(cell) for row in rows[start:] for cell in row.cells[1:] if cell}
    while start and tidy(rows[start - 1].cells[0]) in listed:
        start -= 1
    return rows[start:], skipped_lines(rows[: max(start - 1, 0)])


def _by_id(
    ids: list[str],
    lists: list[list[str]],
    fitted: Sequence[str] | None,
    key: str | None,
    notes: tuple[str, ...],
) -> Table:
    columns = list(fitted or ids)
    places = {sample: place for place, sample in enumerate(columns)}
    listed = {sample for samples in lists for sample in samples}
    if unknown := sorted(listed - places.keys()):
        where = "the fitted run" if fitted else "its first column"
        refuse_near_misses(listed, columns, "its lists", where)
        if 2 * len(unknown) > len(listed):
            raise InputError(
                f"its lists name samples such as {shown(unknown[0])}, but {where} has "
                f"{examples(columns)}"
            )
        notes += (f"Neighbours that {where} lacks were left out: {examples(unknown)}.",)
    positions = [[places.get(sample, -1) for sample in samples] for samples in lists]
    matrix = _tidied(_padded(positions), fitted)
    return Table(matrix, ids, columns, key, notes, "neighbors", oriented=True)


def _tidied(positions: np.ndarray, fitted: Sequence[str] | None) -> np.ndarray:
    """Lists without gaps or repeats, and no wider than the longest."""
    lists = checked_lists(positions, len(fitted) if fitted else None)
    if not (width := (lists >= 0).sum(axis=1).max()):
        raise InputError("it lists no neighbours")
    return lists[:, :width].astype(np.intp)


def _padded(lists: list[list[int]]) -> np.ndarray:
    width = max([1, *map(len, lists)])
    limits.check_values(len(lists) * width)
    matrix = np.full((len(lists), width), -1, np.intp)
    for row, positions in zip(matrix, lists, strict=True):
        row[: len(positions)] = positions
    return matrix
