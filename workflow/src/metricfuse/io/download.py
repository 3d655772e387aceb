"""Fetch a source file from its URL or from a mirror, through one checksum test."""

import shutil
from pathlib import Path

import pooch
import requests

from metricfuse._core.errors import InputError


def fetch(
    file: str,
    url: str | None,
    checksum: str | None,
    folder: Path,
    mirror: Path | None = None,
    retries: int = 3,
) -> Path:
    """Make `folder / file` a verified copy, and return it. A good copy already there is kept.

    `checksum` is "sha256:..." or "md5:...", or None where the publisher gives none.
    """
    target = folder / file
    cache = pooch.create(
        folder,
        base_url="",
        registry={file: checksum},
        urls={file: str(mirror / file) if mirror else url or ""},
        retry_if_failed=0 if mirror else retries,
    )
    downloader = _copy if mirror else pooch.HTTPDownloader(progressbar=True, chunk_size=1 << 16)
    try:
        cache.fetch(file, downloader=downloader)
    except (requests.RequestException, FileNotFoundError, ValueError) as error:
        origin = f"the mirror {mirror}" if mirror else url
        lines = [f"could not get {file} from {origin}: {_cause(error)}."]
        if target.exists():
            lines.append(f"The copy at {target} does not match the checksum.")
        if url:
            lines.append(f"Download {url}\nand save it as {target.absolute()}, then run again.")
        if not mirror:
            lines.append(f"Or pass --config mirror=DIR, where DIR holds {file}.")
        raise InputError("\n".join(lines)) from None
    return target


def _copy(source: str, target: str, _cache: object) -> None:
    shutil.copyfile(source, target)


def _cause(error: Exception) -> str:
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the reply was cut short"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "no connection"
    if isinstance(error, requests.RequestException):
        return str(error)
    if isinstance(error, FileNotFoundError):
        return "there is no such file"
    return "it does not match the checksum"
