"""A hash of the source that a module's functions can reach, cheap enough to take on import."""

import hashlib
import re
import sys
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

# Only imports at the top level make globals. Parsing the files would take a hundred times longer.
_FROM_IMPORT = re.compile(r"^from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_IMPORT = re.compile(r"^import ([\w.]+)", re.MULTILINE)


class _Source(NamedTuple):
    spec: object
    digest: bytes
    imports: list[str]


# Each file is read once, so that an upgrade under a live process does not give the code in memory
# the hash of the code on disk.
_sources: dict[str, _Source] = {}


def source_hash(module_name: str) -> str:
    """Hash a loaded module and all that it imports from its own package, directly or not."""
    waiting, digests = [module_name], {}
    while waiting:
        if (name := waiting.pop()) in sys.modules and name not in digests:
            source = _source(sys.modules[name])
            digests[name] = source.digest
            waiting += source.imports
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()[:16]


def _source(module: ModuleType) -> _Source:
    known = _sources.get(module.__name__)
    # A reload makes a new spec.
    if known is None or known.spec is not module.__spec__:
        content = Path(module.__file__).read_bytes() if module.__file__ else b""
        imports = _imports(content.decode(errors="replace"), module)
        known = _Source(module.__spec__, hashlib.sha256(content).digest(), imports)
        _sources[module.__name__] = known
    return known


def _imports(text: str, module: ModuleType) -> list[str]:
    """The names that may be modules of the same package."""
    names = _IMPORT.findall(text)
    for origin, members in _FROM_IMPORT.findall(text):
        origin = resolve_name(origin, module.__package__)
        names += [origin, *(f"{origin}.{member}" for member in re.findall(r"\w+", members))]
    package = module.__name__.partition(".")[0]
    return [name for name in names if name.partition(".")[0] == package]
