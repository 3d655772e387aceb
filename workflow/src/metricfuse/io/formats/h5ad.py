"""AnnData files: X, a layer, an embedding or a graph as a view, and a column of obs as labels."""

from collections.abc import Sequence
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from metricfuse._core import limits
from metricfuse._core.errors import InputError
from metricfuse.data.ids import examples, tidy
from metricfuse.io.formats.libraries import optional, parsing
from metricfuse.io.reading.cells import as_text, heads_labels
from metricfuse.io.reading.table import Labels, Request, Table

_GROUPS = ("layers", "obsm", "obsp")


def read_views(request: Request) -> list[Table]:
    """Without a key, X alone: the other parts are mostly derived from it."""
    io, path, key = optional("anndata.io", ".h5ad"), request.path, request.key
    with parsing("AnnData"), h5py.File(path) as file:
        parts = [f"{group}/{name}" for group in _GROUPS for name in file.get(group, ())]
        parts = [name for name in ("X", "raw/X") if _is_matrix(file.get(name))] + parts
        if key is None:
            chosen = ["X"] if "X" in parts else [p for p in parts if not p.startswith("obsp/")]
        else:
            chosen = [key] if key in parts else [p for p in parts if key in p.split("/")]
        if not chosen:
            raise InputError(f"it has no {key or 'X'!r}; it has {examples(parts, 12)}")
        ids = list(map(str, io.read_elem(file["obs"]).index))
        limits.check_shape(len(ids))
        tables = [_table(io, file, part, ids) for part in chosen]
    if key is None and (others := [part for part in parts if part not in chosen]):
        tables[0] = tables[0].noting(f"FILE:KEY selects other parts: {examples(others, 12)}.")
    return tables


def read_labels(request: Request, ids: Sequence[str]) -> Labels:
    io, path, key = optional("anndata.io", ".h5ad"), request.path, request.key
    with parsing("AnnData"), h5py.File(path) as file:
        obs = io.read_elem(file["obs"])
    names = list(obs.columns)
    if key is None:
        chosen = [name for name in names if len(names) == 1 or heads_labels(name)]
    else:
        chosen = [name for name in names if name == key.removeprefix("obs/")]
    if len(chosen) != 1:
        raise InputError(f"choose a column of obs with FILE:COLUMN, from {examples(names, 12)}")
    column = obs[chosen[0]]
    values = ["" if gap else as_text(v) for v, gap in zip(column, column.isna(), strict=True)]
    notes = () if key else (f"Labels were read from the column {chosen[0]!r} of obs.",)
    return Labels(list(map(str, obs.index)), values, notes)


def _is_matrix(node: Any) -> bool:
    return node is not None and node.attrs.get("encoding-type") != "null"


def _table(io: Any, file: Any, part: str, ids: list[str]) -> Table:
    node = file[part]
    stored = node if isinstance(node, h5py.Dataset) else node.get("data")
    limits.check_values(0 if stored is None else stored.size)
    matrix, columns = io.read_elem(node), None
    if hasattr(matrix, "columns"):
        matrix, columns = matrix.to_numpy(float), matrix.columns
    elif not part.startswith(("obsm/", "obsp/")):
        columns = io.read_elem(file["raw/var" if part == "raw/X" else "var"]).index
    if sparse.issparse(matrix):
        matrix.check_format()
        matrix = sparse.csr_array(matrix)
    else:
        matrix = np.asarray(matrix).reshape(len(matrix), -1)
    if matrix.dtype not in (np.float32, np.float64):
        matrix = matrix.astype(np.float64)
    if matrix.shape[0] != len(ids):
        raise InputError(f"{part} has {matrix.shape[0]:,} rows, and obs has {len(ids):,}")
    names = None if columns is None else [tidy(str(name)) for name in columns]
    if not part.startswith("obsp/"):
        return Table(matrix, ids, names, part, kind="features", oriented=True)
    if "dist" in part.lower():
        return Table(matrix, ids, ids, part, kind="distance", oriented=True)
    return Table(matrix, ids, ids, part, kind="similarity", oriented=True)
