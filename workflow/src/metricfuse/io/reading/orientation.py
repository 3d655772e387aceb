"""Tell from the other views whether a table of features has its samples in columns."""

import re
from collections.abc import Sequence

from metricfuse.data.ids import loose
from metricfuse.io.reading.cells import heads_features, heads_samples
from metricfuse.io.reading.table import Table

# Unrelated files share such column names, so a match among them says nothing.
_STOCK_NAME = re.compile(
    r"(v|x|f|d|g|pc|dim|col|column|feat|feature|var|gene|emb|embedding)?[ _.]?\d+", re.I
)


def with_samples_in_rows(tables: Sequence[Table]) -> list[Table]:
    """Transpose the tables that fit the others only that way. `oriented` ones stay as they are."""
    if len(tables) < 2:
        return list(tables)
    return _by_shape(_by_names(list(tables)))


def _by_names(tables: list[Table]) -> list[Table]:
    if all(table.oriented for table in tables):
        return tables
    rows = [set(map(loose, table.row_names or ())) for table in tables]
    columns = [set(map(loose, table.column_names or ())) for table in tables]
    numbers = range(len(tables))

    def shared(names: set[str], own: int, sides: list[set[str]]) -> int:
        return max(len(names & sides[other]) for other in numbers if other != own)

    def evidence(number: int) -> tuple[bool, bool, bool, int]:
        table = tables[number]
        return (
            table.oriented,
            heads_samples(table.corner) and shared(rows[number], number, columns) > 0,
            not heads_features(table.corner) and shared(rows[number], number, rows) > 0,
            -number if not heads_features(table.corner) else -number - len(tables),
        )

    linked = [n for n in numbers if shared(rows[n], n, rows) or shared(rows[n], n, columns)]
    if not linked:
        if not _all_in_columns(tables, columns):
            return tables
        return [table.transposed("whose names the views share") for table in tables]
    # The rows of the view with the best claim are samples, and the others follow it.
    anchor = max(linked, key=evidence)
    samples, result = set(rows[anchor]), list(tables)
    waiting = [n for n in numbers if n != anchor]
    while waiting:
        number = max(waiting, key=lambda n: len(samples & (rows[n] | columns[n])))
        waiting.remove(number)
        table = tables[number]
        in_rows, in_columns = len(samples & rows[number]), len(samples & columns[number])
        is_stock = _has_stock_names(table) and 2 * in_columns <= len(samples)
        if in_columns > in_rows and not table.oriented and not is_stock:
            result[number] = table.transposed("whose names are the other views' IDs")
        samples |= rows[number] if result[number] is table else columns[number]
    return result


def _has_stock_names(table: Table) -> bool:
    return all(_STOCK_NAME.fullmatch(name) for name in table.column_names or ())


def _all_in_columns(tables: list[Table], columns: list[set[str]]) -> bool:
    """Shared columns and disjoint rows also describe two batches, so this needs more evidence."""
    if any(table.oriented or heads_samples(table.corner) for table in tables):
        return False
    if not all(names & columns[0] for names in columns):
        return False
    if any(heads_features(table.corner) for table in tables):
        return True
    heights_differ = len({table.matrix.shape[0] for table in tables}) > 1
    unheaded = all(table.row_names and not table.corner for table in tables)
    return heights_differ and unheaded and not any(map(_has_stock_names, tables))


def _by_shape(tables: list[Table]) -> list[Table]:
    """Bare matrices must agree in the number of samples."""
    is_free = [not (t.oriented or t.row_names or t.column_names) for t in tables]
    shapes = [t.matrix.shape for t, free in zip(tables, is_free, strict=True) if free]
    fixed = [t.matrix.shape[0] for t, free in zip(tables, is_free, strict=True) if not free]
    if not shapes:
        return tables
    # Two sets of embeddings also share their width, so one view at least must stay as it is.
    heights = fixed or [shape[0] for shape in shapes]
    count = next((n for n in heights if all(n in shape for shape in shapes)), None)
    why = f"as only they number {count or 0:,} like the samples of the other views"
    return [
        table.transposed(why) if free and count and table.matrix.shape[0] != count else table
        for table, free in zip(tables, is_free, strict=True)
    ]
