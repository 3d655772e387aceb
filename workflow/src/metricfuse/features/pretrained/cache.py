"""Embeddings that earlier runs made, by the digest of what they describe."""

import hashlib
import os
import sqlite3
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from metricfuse._core.cache_folders import cache_roots

_SCHEMA = "CREATE TABLE IF NOT EXISTS embeddings (digest BLOB PRIMARY KEY, row BLOB NOT NULL)"
_WAIT_SECONDS = 30


class Cache:
    """One file for each `recipe`. Any fault makes it a cache that keeps nothing."""

    def __init__(self, recipe: str) -> None:
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        root = os.environ.get("METRICFUSE_EMBEDDINGS")
        folders = [Path(root)] if root else (r / "metricfuse/embeddings" for r in cache_roots())
        self._file = Path()
        with self._guarded():
            if folder := next(filter(_is_writable, folders), None):
                self._file = folder / f"{hashlib.sha256(recipe.encode()).hexdigest()[:16]}.sqlite"
                self._database = sqlite3.connect(self._file, _WAIT_SECONDS, check_same_thread=False)
                self._database.execute("PRAGMA synchronous = OFF")
                self._database.execute(_SCHEMA)

    def get(self, digest: bytes) -> np.ndarray | None:
        with self._guarded():
            query = "SELECT row FROM embeddings WHERE digest = ?"
            if self._database and (found := self._database.execute(query, [digest]).fetchone()):
                return np.frombuffer(found[0], "<f4")
        return None

    def put(self, digests: Sequence[bytes], rows: np.ndarray) -> None:
        """Stored at once, so that an interrupted run loses nothing."""
        values = zip(digests, (row.tobytes() for row in rows.astype("<f4")), strict=True)
        with self._guarded():
            if self._database:
                with self._database as change:
                    change.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", values)

    def close(self) -> None:
        with self._lock:
            self._close()

    def _close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.Error as error:
                self._close()
                message = f"embeddings are not cached ({error}); {self._file} is safe to remove"
                warnings.warn(message, stacklevel=3)


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)
