"""List the files of a folder."""

from collections.abc import Iterator
from pathlib import Path


def files_in(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """At any depth and through links, but not hidden ones. A broken link counts as a file."""
    above |= {folder.resolve()}
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "__MACOSX")):
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in above:
            yield from files_in(path, above)
