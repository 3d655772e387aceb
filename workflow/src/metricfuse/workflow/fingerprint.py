"""A hash of the library code that a job uses, so that Snakemake reruns it after an edit."""

import ast
import hashlib
import re
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from metricfuse._core.errors import InputError
from metricfuse.workflow import SOURCE_ROOT

# A job names the one entry of these that it runs, so the others are not its code.
_CHOSEN_BY_JOBS = (
    "fusion/registry.py",
    "features/registry.py",
    "peers/registry.py",
    "experiments/readers.py",
)
_MODULE_NAME = re.compile(r"(metricfuse(?:\.\w+)+)(:\w+)?")


def fingerprint(script: Path, *functions: str) -> str:
    """Hash a script, the modules of some "module:function" names, and all that they import.

    Of a user's own method, that is its file and the library code that it uses.
    """
    waiting = [script, *(_file_of(function.partition(":")[0]) for function in functions)]
    files = set()
    while waiting:
        if (file := waiting.pop()) not in files:
            files.add(file)
            waiting += _library_imports(file)
    return content_hash(*files)


def content_hash(*files: Path) -> str:
    return hashlib.sha256(b"".join(sorted(map(_digest, files)))).hexdigest()[:16]


def _file_of(module: str) -> Path:
    """Found without importing it, since a user's module may be slow or need another machine."""
    relative = Path(*module.split("."))
    for root in (SOURCE_ROOT, *map(Path, sys.path), Path()):
        for file in (root / relative.with_suffix(".py"), root / relative / "__init__.py"):
            if file.is_file():
                return file
    with suppress(ImportError):
        if (spec := find_spec(module)) and spec.origin:
            return Path(spec.origin)
    raise InputError(f"there is no module {module}; install it, or put it in the working folder")


@cache
def _digest(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()


@cache
def _library_imports(file: Path) -> list[Path]:
    modules, is_followed = [], not file.as_posix().endswith(_CHOSEN_BY_JOBS)
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif is_followed and isinstance(node, ast.Constant) and isinstance(node.value, str):
            modules += [match[1]] if (match := _MODULE_NAME.fullmatch(node.value)) else []
    own = (module.split(".") for module in modules if module.startswith("metricfuse."))
    files = (SOURCE_ROOT.joinpath(*parts).with_suffix(".py") for parts in own)
    return [file for file in files if file.is_file()]
