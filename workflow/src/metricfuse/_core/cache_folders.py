"""Where to keep what can be computed again, on a machine that may give the user no home."""

import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def user_cache() -> Path | None:
    """The folder for all of the user's caches, such as ~/.cache. It may not be writable."""
    import platformdirs  # Most processes find their cache without it.

    try:
        folder = platformdirs.user_cache_path()
    except RuntimeError:
        return None
    return folder if folder.is_absolute() else None


def temporary_cache() -> Path | None:
    """A folder among the temporary files that outlives the process, and is this user's alone."""
    if sys.platform == "win32":
        return None
    with suppress(OSError):
        folder = Path(tempfile.gettempdir(), f"metricfuse-{os.geteuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        # Cached code is run, so nobody else may have been able to put it there.
        found = folder.lstat()
        if stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid():
            return None if found.st_mode & (stat.S_IWGRP | stat.S_IWOTH) else folder
    return None


def cache_roots() -> Iterator[Path]:
    """The candidates, best first. The second is made only for a caller that asks for it."""
    return filter(None, (find() for find in (user_cache, temporary_cache)))
