"""The arrays in .npy and .npz files. Nothing is ever unpickled."""

import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from metricfuse._core import limits
from metricfuse._core.errors import InputError, naming
from metricfuse._core.spill import LARGE
from metricfuse.io import store
from metricfuse.io.formats.libraries import parsing
from metricfuse.io.formats.named_arrays import columns_in, tables_in
from metricfuse.io.formats.table import Columns, Request, Table


def read_views(request: Request) -> list[Table]:
    return tables_in(read_arrays(request.path), request)


def read_columns(request: Request) -> Columns:
    return columns_in(read_arrays(request.path), request.key)


def read_arrays(path: Path) -> dict[str, Any]:
    return read_npy(path) if path.suffix.lower() == ".npy" else read_npz(path)


def read_npy(path: Path) -> dict[str, Any]:
    with parsing("NumPy"), path.open("rb") as file:
        _check_header(file)
        # The join copies the rows into their order, and a large array should not be held twice.
        mode: Any = "c" if path.stat().st_size > LARGE else None
        return {"array": np.asarray(np.load(path, mode, allow_pickle=False))}


def read_npz(path: Path) -> dict[str, Any]:
    with parsing("NumPy"):
        with zipfile.ZipFile(path) as archive:
            names = {member.removesuffix(".npy"): member for member in archive.namelist()}
            for name, member in names.items():
                with naming(f"array {name!r}"), archive.open(member) as file:
                    _check_header(file)
        if {"format", "shape", "data"} <= names.keys():
            return {"array": sparse.load_npz(path)}
        if {"format_version", "ids"} <= names.keys():
            stored = store.load(path)
            return {"ids": np.array(stored.ids), **dict(sorted(stored.arrays.items()))}
        with np.load(path, allow_pickle=False) as file:
            return dict(file)


def _check_header(file: IO[bytes]) -> None:
    is_first_version = npy.read_magic(file) == (1, 0)
    read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read(file)
    if dtype.hasobject:
        raise InputError(
            "it holds pickled Python objects, which could run code and are never loaded; "
            "save numbers with .astype(float) and IDs with .astype(str)"
        )
    limits.check_values(int(np.prod(shape, dtype=float)))
