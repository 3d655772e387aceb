"""The tables that pandas reads in one call, and folders of Parquet parts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow
import pyarrow.dataset

from metricfuse._core import limits
from metricfuse._core.parallel import blocks
from metricfuse.io.formats.frames import frame_grid
from metricfuse.io.formats.libraries import optional, parsing
from metricfuse.io.formats.registry import ending_of
from metricfuse.io.formats.table import Grid, Request

UNPACKS = True
_AS_WRITTEN: dict[str, Any] = dict.fromkeys(("dtype", "convert_axes", "convert_dates"), False)
# The reader of each column has buffers several times the size of a short one.
_COLUMNS_AT_ONCE = 1000
_ZERO_IN_XPORT = 2.0**-260  # as pandas reads it


def holds(path: Path) -> bool:
    if not path.is_dir() or path.suffix.lower() in (".parquet", ".pq"):
        return True
    files = [file for file in path.iterdir() if not file.name.startswith((".", "_"))]
    return bool(files) and all(file.suffix == ".parquet" for file in files)


def read_views(request: Request, *, labelled: bool = False) -> list[Grid]:
    """A survey's answers keep their numbers, and so their order, unless they are `labelled`."""
    name, read = _READERS.get(ending_of(request.path), _READERS[".parquet"])
    with parsing(name):
        frame = read(request.path, labelled)
    return [frame_grid(frame.reset_index() if frame.index.nlevels > 1 else frame, request.key)]


def read_columns(request: Request) -> list[Grid]:
    return read_views(request, labelled=True)


def _arrow(path: Path, name: str) -> pd.DataFrame:
    parts = pyarrow.dataset.dataset(path, format=name, partitioning="hive")
    limits.check_shape(0, len(parts.schema))
    limits.check_values(parts.count_rows() * len(parts.schema))
    # Arrow's own allocator keeps what it has used, which for three wide files is gigabytes.
    pool = pyarrow.system_memory_pool()
    read, names = partial(parts.to_table, memory_pool=pool, use_threads=False), parts.schema.names
    if len(names) <= _COLUMNS_AT_ONCE:
        return read().to_pandas(pool, use_threads=False)
    pieces = (read(columns=names[some]) for some in blocks(len(names), _COLUMNS_AT_ONCE))
    table = pyarrow.table([own for piece in pieces for own in piece.columns], schema=parts.schema)
    frame = table.to_pandas(pool, use_threads=False)
    del table
    pool.release_unused()
    return frame


def _json(path: Path, _: bool) -> pd.DataFrame:
    return pd.read_json(path, lines=ending_of(path) != ".json", precise_float=True, **_AS_WRITTEN)


def _spss(path: Path, labelled: bool) -> pd.DataFrame:
    optional("pyreadstat", path.suffix)
    return pd.read_spss(path, convert_categoricals=labelled)


_Reader = tuple[str, Callable[[Path, bool], pd.DataFrame]]
_READERS: dict[str, _Reader] = {
    ".parquet": ("Parquet", lambda path, _: _arrow(path, "parquet")),
    ".orc": ("ORC", lambda path, _: _arrow(path, "orc")),
    **dict.fromkeys((".feather", ".arrow"), ("Feather", lambda path, _: _arrow(path, "feather"))),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), ("JSON", _json)),
    **dict.fromkeys((".sav", ".zsav"), ("SPSS", _spss)),
    ".dta": ("Stata", lambda path, labelled: pd.read_stata(path, convert_categoricals=labelled)),
    ".sas7bdat": ("SAS", lambda path, _: pd.read_sas(path, encoding="infer")),
    ".xpt": (
        "SAS",
        lambda path, _: pd.read_sas(path, encoding="latin-1").replace(_ZERO_IN_XPORT, 0),
    ),
}
