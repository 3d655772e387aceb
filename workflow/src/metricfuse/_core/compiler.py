"""Compile kernels with Numba, which keeps their machine code between runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

import numba
from numba.core import event

from metricfuse._core.messages import Tell
from metricfuse._core.source_hash import source_hash

# The build compiles the default path's kernels into this, for the machine that it runs on.
SHIPPED = Path(__file__).with_name("kernels.zip")


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Use as `@kernel`, or with further options of `numba.njit` as `@kernel(fastmath=...)`.

    Kernels release the GIL for `parallel.thread_map`, and divide as NumPy does, without raising.
    """
    if function is None:
        return partial(kernel, **options)
    # Numba names its files so. By itself it would miss an edit to another file that a kernel uses.
    function.__qualname__ += f"_{source_hash(Path(function.__code__.co_filename))}"
    options["no_cfunc_wrapper"] = True  # No kernel is passed as a pointer.
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    if not function.__closure__:  # The source does not tell what a closure holds.
        with suppress(RuntimeError):  # There is no folder to write to.
            compiled.enable_caching()
            _unpack(function.__qualname__, Path(compiled.stats.cache_path))
    return compiled


def _unpack(name: str, folder: Path) -> None:
    """Put a kernel's shipped files in an empty cache. Numba checks that they suit the machine."""
    members = [member for member in _shipped() if f".{name}-" in member]
    # The index comes last, and one that is there already may number the files otherwise.
    if members and not (folder / members[-1]).exists():
        with suppress(OSError), ZipFile(SHIPPED) as archive, TemporaryDirectory(dir=folder) as own:
            for member in members:
                Path(archive.extract(member, own)).replace(folder / member)


@cache
def _shipped() -> list[str]:
    if not SHIPPED.exists():
        return []
    with ZipFile(SHIPPED) as archive:
        return sorted(archive.namelist(), key=lambda member: member.endswith(".nbi"))


class _Announcer(event.Listener):
    def __init__(self, progress: Tell) -> None:
        self._waiting = [progress]

    def on_start(self, _: object) -> None:
        if self._waiting:
            self._waiting.pop()("Compiling for this machine; later runs skip this")

    def on_end(self, _: object) -> None:
        pass


@contextmanager
def announcing_compilation(progress: Tell) -> Iterator[None]:
    with event.install_listener("numba:compile", _Announcer(progress)):
        yield
