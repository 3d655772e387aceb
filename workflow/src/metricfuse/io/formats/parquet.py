"""Parquet tables: a column for each feature, or columns that hold whole vectors."""

from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from metricfuse._core import limits
from metricfuse._core.errors import InputError
from metricfuse.data.ids import examples
from metricfuse.io.formats.libraries import optional, parsing
from metricfuse.io.reading.cells import (
    as_text,
    heads_ids,
    heads_known_classes,
    heads_labels,
    is_number,
)
from metricfuse.io.reading.labels import labels_in_grid
from metricfuse.io.reading.neighbors import holds_lists
from metricfuse.io.reading.table import Grid, Labels, Request, Row, Table

_ROWS_PER_BATCH = 256


def read_views(request: Request) -> list[Grid | Table]:
    """Each column of vectors is a view. Without any, the columns of numbers are one."""
    types = optional("pyarrow", ".parquet").types
    (table, id_name), key = _read(request.path), request.key
    others = [name for name in table.column_names if name != id_name]
    if key is not None:
        if key not in others:
            raise InputError(f"it has no column {key!r}; it has {examples(others, 10)}")
        others = [key]
    grid = _grid(table, id_name, others)
    if request.as_lists or holds_lists(grid):
        return [grid]

    ids = [as_text(value) for value in table[id_name].to_pylist()] if id_name else None
    kinds = {name: table.schema.field(name).type for name in others}
    if vectors := [name for name in others if _is_vector(types, kinds[name])]:
        notes = _left_out([name for name in others if name not in vectors])
        return [Table(_vectors(table, v), ids, None, v, notes, oriented=True) for v in vectors]
    tests = (types.is_integer, types.is_floating, types.is_boolean, types.is_decimal, types.is_null)
    numeric = [name for name in others if any(test(kinds[name]) for test in tests)]
    numeric = [name for name in numeric if not heads_known_classes(name)]
    words = [name for name in others if name not in numeric]
    if any(is_number(as_text(table[name][0].as_py())) for name in words if not heads_labels(name)):
        return [grid]  # Numbers that were saved as text.
    texts = {name: [as_text(value) for value in table[name].to_pylist()] for name in words}
    columns = [table[name].cast("float64", safe=False).to_numpy() for name in numeric]
    matrix = np.column_stack([np.empty((table.num_rows, 0)), *columns])
    corner = "" if id_name is None or id_name.startswith("__") else id_name
    return [Table(matrix, ids, numeric, key, corner=corner, texts=texts)]


def read_labels(request: Request, ids: Sequence[str]) -> Labels:
    table, id_name = _read(request.path)
    plain = [field.name for field in table.schema if not field.type.num_fields]
    grid = _grid(table, id_name, [name for name in plain if name != id_name])
    return labels_in_grid(grid, request.key, ids)


def _read(path: Path) -> tuple[Any, str | None]:
    """The table, and the name of its column of IDs."""
    parquet = optional("pyarrow.parquet", ".parquet")
    with parsing("Parquet"), parquet.ParquetFile(path) as file:
        limits.check_shape(0, file.metadata.num_columns)
        limits.check_values(file.metadata.num_rows * file.metadata.num_columns)
        table = file.read()
    names = table.column_names
    if table.num_rows == 0:
        raise InputError("the table is empty")
    if len(set(names)) < len(names):
        raise InputError("some of its columns have the same name")
    # pandas stores an index of consecutive numbers as a description, not as a column.
    indexes = (table.schema.pandas_metadata or {}).get("index_columns", [])
    for index in indexes:
        if isinstance(index, dict) and (index["name"] or index["start"]):
            name = index["name"] or "__index__"
            numbers = np.arange(index["start"], index["stop"], index["step"])
            if name not in names and len(numbers) == table.num_rows:
                return table.append_column(name, [numbers]), name
    stored = [index for index in indexes if isinstance(index, str)]
    if len(stored) > 1:
        raise InputError(f"its index has several levels ({examples(stored)}); keep one, the ID")
    texts = [name for name in names if isinstance(table[name][0].as_py(), str)]
    whole = [name for name in names if type(table[name][0].as_py()) in (int, str)]
    candidates = [
        *(name for name in stored if name in texts or not name.startswith("__")),
        *(name for name in whole if heads_ids(name)),
        *(name for name in texts[:1] if name == names[0] or _all_differ(table[name])),
        *stored,
    ]
    id_name = next(iter(candidates), None)
    return table.drop_columns([name for name in stored if name != id_name]), id_name


def _all_differ(column: Any) -> bool:
    return len(column.unique()) == len(column)


def _grid(table: Any, id_name: str | None, others: list[str]) -> Grid:
    chosen = table.select([id_name, *others] if id_name else others)

    def rows() -> Generator[Row, None, None]:
        line = 1
        yield Row(line, ["id", *others] if id_name else others)
        for batch in chosen.to_batches(_ROWS_PER_BATCH):
            for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                items = (x for v in values for x in (v if isinstance(v, list) else [v]))
                line += 1
                yield Row(line, [as_text(item) or "NA" for item in items])

    return Grid(rows)


def _is_vector(types: Any, kind: Any) -> bool:
    is_list = types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind)
    return is_list and (types.is_floating(kind.value_type) or types.is_integer(kind.value_type))


def _vectors(table: Any, name: str) -> np.ndarray:
    """A missing vector becomes a row of NaN."""
    compute = optional("pyarrow.compute", ".parquet")
    column = table[name]
    lengths = compute.list_value_length(column).drop_null().unique().to_pylist()
    if len(lengths) != 1:
        raise InputError(f"the vectors in {name!r} must have one length, not {sorted(lengths)[:5]}")
    limits.check_values(len(column) * lengths[0])
    values = compute.list_flatten(column).cast("float64", safe=False).to_numpy()
    matrix = np.full((len(column), lengths[0]), np.nan)
    is_given = column.is_valid().to_numpy()
    matrix[is_given] = values.reshape(is_given.sum(), lengths[0])
    return matrix


def _left_out(names: list[str]) -> tuple[str, ...]:
    return (f"Other columns were left out: {examples(names, 10)}.",) if names else ()
