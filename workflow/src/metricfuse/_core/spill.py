"""Let large matrices wait on disk, so that a job holds only the one that it works on."""

import mmap
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from weakref import WeakSet

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix

# An array of so many bytes is worth putting aside between the steps that use it.
LARGE = 10**8
_MIN_BYTES = 10**7
_rule: ContextVar[tuple[Path | None, int] | None] = ContextVar("rule", default=None)
_maps: WeakSet[mmap.mmap] = WeakSet()
_lock = threading.Lock()


@contextmanager
def spilling(folder: Path | None, min_bytes: int = 0) -> Iterator[None]:
    """Within this, `spilled` puts large arrays in nameless files, which end with the process.

    They lie in `folder`, or else in the temporary one.
    """
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    token = _rule.set((folder, max(min_bytes, _MIN_BYTES)))
    try:
        yield
    finally:
        _rule.reset(token)


def spilled(matrix: Matrix) -> Matrix:
    """An equal matrix that is read from disk when it is used. Outside `spilling`, the same one."""
    if (rule := _rule.get()) is None:
        return matrix
    if not sparse.issparse(matrix):
        matrix = _on_disk(matrix, *rule)
    elif matrix.format in ("csr", "csc"):
        parts = (_on_disk(part, *rule) for part in (matrix.data, matrix.indices, matrix.indptr))
        matrix = type(matrix)(tuple(parts), shape=matrix.shape)
    release()
    return matrix


def release() -> None:
    """Give back the memory of what has been read from those files."""
    with _lock:
        for mapped in _maps if hasattr(mmap, "MADV_DONTNEED") else ():
            mapped.madvise(mmap.MADV_DONTNEED)


def _on_disk(array: np.ndarray, folder: Path | None, min_bytes: int) -> np.ndarray:
    if array.nbytes < min_bytes or array.dtype.hasobject or isinstance(array.base, mmap.mmap):
        return array
    is_transposed = array.strides[0] < array.strides[-1]
    with tempfile.TemporaryFile(dir=folder) as file:
        # Written, not mapped and filled: on a full disk that would kill the process.
        np.ascontiguousarray(array.T if is_transposed else array).tofile(file)
        file.flush()
        mapped = mmap.mmap(file.fileno(), 0)
    with _lock:
        _maps.add(mapped)
    return np.ndarray(array.shape, array.dtype, mapped, order="F" if is_transposed else "C")
