"""Progress and warnings on the terminal."""

import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from weakref import WeakSet

_SECONDS_BETWEEN_NOTICES = 5


class Progress:
    """Announces each step, with the time since the start."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._last_compiled: float | None = None
        _listening.add(self)

    def __call__(self, step: str) -> None:
        tell(f"[{time.monotonic() - self._started:5.1f} s] {step}")

    def compiling(self) -> None:
        now, last = time.monotonic(), self._last_compiled
        if last is None or now - last > _SECONDS_BETWEEN_NOTICES:
            self._last_compiled = now
            self("Still compiling" if last else "Compiling for this machine; later runs skip this")


_listening: WeakSet[Progress] = WeakSet()


def announce_compiling() -> None:
    """Only a run that shows its progress tells of this."""
    for progress in list(_listening):
        progress.compiling()


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Names from files could hold escape codes that a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def grouped_notes(notes: Iterable[tuple[str, str]]) -> list[str]:
    """Each distinct note once, after the names of the views that it concerns."""
    names: dict[str, list[str]] = {}
    for name, note in notes:
        names.setdefault(note, []).append(name)
    return [f"{', '.join(views)}: {note}" for note, views in names.items()]


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Yield a list that receives each distinct warning, which is still shown as before."""
    collected: list[str] = []
    show = warnings.showwarning

    def collect(message: Warning | str, *details: object) -> None:
        if str(message) not in collected:
            collected.append(str(message))
            show(message, *details)  # type: ignore[arg-type]

    with warnings.catch_warnings(action="always", category=UserWarning):
        warnings.showwarning = collect  # type: ignore[assignment]
        yield collected


def aligned(table: Sequence[Sequence[str]], indent: str = "") -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
