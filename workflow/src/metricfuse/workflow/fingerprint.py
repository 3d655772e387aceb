"""A hash of the library code that a job uses, so that Snakemake reruns it after an edit."""

import ast
import hashlib
from functools import cache
from pathlib import Path

_SOURCE_ROOT = Path(__file__).resolve().parents[2]


def fingerprint(script: Path, *functions: str) -> str:
    """Hash a script, the modules of some "module:function" names, and all that they import."""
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
    return _SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py")


@cache
def _digest(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()


@cache
def _library_imports(file: Path) -> list[Path]:
    modules = []
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    files = (_file_of(module) for module in modules if module.startswith("metricfuse."))
    return [file for file in files if file.is_file()]
