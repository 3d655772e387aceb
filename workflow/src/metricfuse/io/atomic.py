"""Write a file whole or not at all."""

import hashlib
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` only if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # A hash, since the name itself may leave no room for more.
    prefix = f".metricfuse-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}-"
    temporary = path.with_name(f"{prefix}{uuid.uuid4().hex}{path.suffix}")
    started = time.time()
    try:
        yield temporary
        with temporary.open("r+b") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    _remove_leftovers(path.parent, prefix, started)


def write_text(path: str | Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def _remove_leftovers(folder: Path, prefix: str, before: float) -> None:
    """Remove what killed writers left. A file that has changed since may have a live writer."""
    for leftover in folder.glob(f"{prefix}*"):
        with suppress(OSError):
            if leftover.stat().st_mtime < before:
                leftover.unlink()
