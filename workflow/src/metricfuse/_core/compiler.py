"""Compile kernels with Numba, and keep their machine code between runs.

Numba's own cache needs a writable folder at import, raises when the disk is full, and notices
edits only to the file that defines a kernel. This one costs at worst a compilation.
"""

import hashlib
import os
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from metricfuse._core.cache_folders import cache_roots
from metricfuse._core.messages import announce_compiling
from metricfuse._core.source_hash import source_hash

_SETTINGS: Any = numba.config  # Filled from the environment, unseen by a type checker.
_VERSIONS = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__)


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Use as `@kernel`, or with further options of `numba.njit` as `@kernel(fastmath=...)`.

    Kernels release the GIL for `parallel.thread_map`, and divide as NumPy does, without raising.
    """
    if function is None:
        return partial(kernel, **options)
    options["no_cfunc_wrapper"] = True  # No kernel is passed as a pointer.
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    # The source does not tell what a closure holds.
    if not function.__closure__:
        with suppress(OSError):  # An installation may lack its source files.
            compiled._cache = _KernelCache(function)
    return compiled


class _KernelCache(NullCache):
    """One file for each signature, whose name tells all that the machine code depends on.

    With no index beside them, neither a failed write nor a second writer can pair a signature
    with the wrong code.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        file = Path(function.__code__.co_filename)
        self._source_folder = file.parent
        self._line = function.__code__.co_firstlineno
        self._any_version = f"{file.stem}.{function.__name__}."
        self._this_version = f"{self._any_version}{source_hash(function.__module__)}."

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Loading needs only Numba's runtime. Its whole compiler takes longer than a small fusion.
        rtsys.initialize(context)
        name = self._file_name(signature, context.codegen())
        for folder in self._folders():
            try:
                stored_signature, code = pickle.loads((folder / name).read_bytes())
            except Exception:  # A damaged pickle can raise anything.
                continue
            if stored_signature == signature:
                return CompileResult._rebuild(context, *code)
        announce_compiling()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # Addresses, which hold in this process only.
            return
        name = self._file_name(signature, result.codegen)
        content = serialize.dumps((signature, result._reduce()))
        for folder in self._folders():
            with suppress(OSError):
                self._remove_other_versions(folder)
                _write(folder / name, content)
                return

    def _file_name(self, signature: Any, codegen: Any) -> str:
        key = (self._line, signature, codegen.magic_tuple(), _VERSIONS, _SETTINGS.BOUNDSCHECK)
        return f"{self._this_version}{_short_hash(key)}.nbc"

    def _folders(self) -> Iterator[Path]:
        """All are read, so an installation that was used before it became read-only stays fast."""
        apart = f"{self._source_folder.name}-{_short_hash(self._source_folder)}"
        if _SETTINGS.CACHE_DIR:
            yield Path(_SETTINGS.CACHE_DIR, apart)
        yield self._source_folder / "__pycache__"
        yield from (root / "metricfuse" / apart for root in cache_roots())

    def _remove_other_versions(self, folder: Path) -> None:
        for file in folder.glob(f"{self._any_version}*.nbc"):
            if not file.name.startswith(self._this_version):
                file.unlink(missing_ok=True)


def _short_hash(value: object) -> str:
    return hashlib.sha256(os.fsencode(repr(value))).hexdigest()[:16]


def _write(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    temporary = file.with_suffix(f".{uuid.uuid4().hex[:16]}")
    try:
        temporary.write_bytes(content)
        temporary.replace(file)
    finally:
        temporary.unlink(missing_ok=True)
