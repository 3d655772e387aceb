"""Resolve FILE or FILE:KEY, and hand the file to the reader of its format."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from metricfuse._core import limits
from metricfuse._core.errors import InputError, naming
from metricfuse.io.formats import images
from metricfuse.io.formats.registry import FOLDER, FORMATS, REFUSED, TEXT


@dataclass(frozen=True, eq=False)
class InMemory:
    """An array, sparse matrix, DataFrame or AnnData in place of a file."""

    name: str
    data: Any

    def __str__(self) -> str:
        return self.name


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


def stem_and_key(source: str | InMemory) -> tuple[str, str | None]:
    if isinstance(source, InMemory):
        return source.name, None
    with naming(source):
        parsed = parse_source(source)
    return parsed.stem, parsed.key


def format_of(path: Path) -> ModuleType:
    if path.is_dir():
        return import_module(FOLDER)
    limits.check_file(path)
    is_gzipped = path.suffix.lower() == ".gz"
    extension = (Path(path.stem) if is_gzipped else path).suffix.lower()
    for extensions, module in FORMATS.items():
        if extension in extensions:
            if is_gzipped:
                raise InputError("only text is read gzipped; unpack it first")
            return import_module(module)
    if extension in images.EXTENSIONS:
        raise InputError("it is one image; give the folder that holds the images")
    for extensions, advice in REFUSED.items():
        if extension in extensions:
            raise InputError(f"{extension} files are not read; {advice}")
    return import_module(TEXT)
