"""Read files from zip and tar archives. Nothing is extracted, so none can write anywhere."""

import re
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from metricfuse._core.errors import InputError


def matching_files(path: Path, pattern: str) -> Iterator[tuple[re.Match[str], bytes]]:
    """Yield each regular file whose name matches, also from a .tar.gz inside a zip."""
    wanted = re.compile(pattern)
    try:
        with path.open("rb") as file:
            yield from (_from_zip if path.suffix == ".zip" else _from_tar)(file, wanted)
    except (zipfile.BadZipFile, tarfile.TarError, EOFError) as error:
        raise InputError(f"{path} is not a readable archive: {error}") from None


def _from_zip(file: IO[bytes], wanted: re.Pattern[str]) -> Iterator[tuple[re.Match[str], bytes]]:
    with zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            if name.startswith("__MACOSX/"):
                continue
            if name.endswith(".tar.gz"):
                with archive.open(name) as inner:
                    yield from _from_tar(inner, wanted)
            elif match := wanted.fullmatch(name):
                yield match, archive.read(name)


def _from_tar(file: IO[bytes], wanted: re.Pattern[str]) -> Iterator[tuple[re.Match[str], bytes]]:
    with tarfile.open(fileobj=file, mode="r|*") as archive:
        for member in archive:
            match = wanted.fullmatch(member.name)
            if match and member.isfile() and (content := archive.extractfile(member)):
                yield match, content.read()
