"""Resolve FILE or FILE:KEY, and hand the file to the reader of its format."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from metricfuse._core import limits
from metricfuse._core.errors import InputError, naming
from metricfuse.io.formats import (
    h5ad,
    images,
    matlab,
    named_arrays,
    numpy_files,
    parquet,
    text,
    workbook,
)
from metricfuse.io.reading.labels import labels_in_grid
from metricfuse.io.reading.table import Grid, Labels, Table

_ARRAY_READERS = {
    ".npy": numpy_files.read_npy,
    ".npz": numpy_files.read_npz,
    ".mat": matlab.read_arrays,
    ".h5": matlab.read_arrays,
    ".hdf5": matlab.read_arrays,
}
_EXCEL = (".xlsx", ".xlsm")
_PARQUET = (".parquet", ".pq")
_REFUSED = {
    (".pkl", ".pickle", ".joblib", ".pt", ".pth"): "loading one can run code, so save it as .npz",
    (".xls", ".xlsb", ".ods", ".numbers"): "save it as .xlsx or CSV",
    (".rds", ".rda", ".rdata"): "export it with write.csv",
    (".zip", ".tar", ".tgz", ".7z", ".bz2", ".xz", ".zst"): "unpack it first",
    (".json", ".jsonl", ".feather", ".arrow"): "save it as CSV or Parquet",
    (".mtx", ".loom", ".h5mu"): "save each matrix as .h5ad or .npz",
}


class Source(NamedTuple):
    path: Path
    key: str | None

    @property
    def stem(self) -> str:
        if self.path.is_dir():
            return self.path.resolve().name
        return Path(re.sub(r"(?i)\.gz$", "", self.path.name)).stem


def parse_source(source: str) -> Source:
    """A colon starts a key only where what stands before it exists."""
    if source and Path(source).expanduser().exists():
        return Source(Path(source).expanduser(), None)
    for colon in reversed([match.start() for match in re.finditer(":", source)]):
        if colon and (path := Path(source[:colon]).expanduser()).exists():
            return Source(path, source[colon + 1 :] or None)
    raise InputError("there is no such file or folder")


@contextmanager
def reading(source: str) -> Iterator[None]:
    """Name the source in any error, those of a damaged file among them."""
    with naming(source):
        try:
            yield
        except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
            raise InputError(f"it cannot be read: {error}") from None


def contents(
    source: Source, descriptors: Sequence[str] | None, *, as_lists: bool, is_query: bool
) -> Sequence[Grid | Table]:
    """What may be views in a source. `as_lists` says that they are neighbour lists."""
    path, key = source
    if path.is_dir():
        return images.read_views(path, [key] if key else descriptors, is_query)
    extension = _checked_extension(path)
    if extension in _ARRAY_READERS:
        return named_arrays.tables_in(_ARRAY_READERS[extension](path), key)
    if extension in _EXCEL:
        return workbook.read_views(path, key)
    if extension in _PARQUET:
        return parquet.read_views(path, key, as_lists)
    if extension == ".h5ad":
        return h5ad.read_views(path, key)
    if key is not None:
        raise InputError(f"a text file holds one view, so it has no part {key!r}")
    return [text.read_grid(path)]


def labels(source: Source, ids: Sequence[str]) -> Labels:
    path, key = source
    if path.is_dir():
        return images.read_labels(path, ids)
    extension = _checked_extension(path)
    if extension in _ARRAY_READERS:
        return named_arrays.labels_in(_ARRAY_READERS[extension](path), key)
    if extension in _EXCEL:
        return workbook.read_labels(path, key, ids)
    if extension == ".h5ad":
        return h5ad.read_labels(path, key)
    read_grid = parquet.read_grid if extension in _PARQUET else text.read_grid
    return labels_in_grid(read_grid(path), key, ids)


def _checked_extension(path: Path) -> str:
    """Any extension that is not known is taken for delimited text."""
    limits.check_file(path)
    extension = path.suffix.lower()
    if extension == ".gz":
        extension = Path(path.stem).suffix.lower()
        if extension in (*_ARRAY_READERS, *_EXCEL, *_PARQUET, ".h5ad"):
            raise InputError("only text is read gzipped; unpack it first")
    if extension in images.EXTENSIONS:
        raise InputError("it is one image; give the folder that holds the images")
    for extensions, advice in _REFUSED.items():
        if extension in extensions:
            raise InputError(f"{extension} files are not read; {advice}")
    return extension
