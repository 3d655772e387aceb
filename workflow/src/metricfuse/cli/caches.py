"""Give Snakemake and Matplotlib a cache folder where the home folder is missing or full."""

import os
import tempfile
from itertools import chain
from pathlib import Path

from metricfuse._core.cache_folders import cache_roots, user_cache

# Snakemake copies the workflow's source to its cache, and Matplotlib lists the fonts in its own.
_MIN_FREE_BYTES = 2**20


def provide_caches(*fallbacks: Path) -> None:
    """Set the environment for this process and its children, if the usual folders will not do."""
    usual = user_cache()
    candidates = chain([usual] if usual else [], fallbacks, cache_roots())
    if not (root := next(filter(_has_room, candidates), None)):
        return
    if root != usual:
        os.environ["XDG_CACHE_HOME"] = str(root)
    # Matplotlib also wants a folder for settings, and without one lists the fonts on every import.
    if root != usual or not _home_is_writable():
        os.environ.setdefault("MPLCONFIGDIR", str(root / "matplotlib"))


def _has_room(folder: Path) -> bool:
    """Only a write reveals a quota."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(_MIN_FREE_BYTES))
    except OSError:
        return False
    return True


def _home_is_writable() -> bool:
    try:
        return Path.home().is_dir() and os.access(Path.home(), os.W_OK)
    except RuntimeError:
        return False
