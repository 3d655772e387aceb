"""Resolve FILE or FILE:KEY, and hand the file to the reader of its format."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from metricfuse.errors import InputError, naming
from metricfuse.inputs import limits
from metricfuse.inputs.formats import text
from metricfuse.inputs.labels import labels_in_grid
from metricfuse.inputs.table import Grid, Labels, Table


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
    source: Source, descriptors: Sequence[str] | None, as_lists: bool
) -> Sequence[Grid | Table]:
    limits.check_file(source.path)
    return [text.read_grid(source.path)]


def labels(source: Source, ids: Sequence[str]) -> Labels:
    limits.check_file(source.path)
    return labels_in_grid(text.read_grid(source.path), source.key, ids)
