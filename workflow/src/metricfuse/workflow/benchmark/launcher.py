"""Run a program's main function, and write down its peak memory and its time in Numba's compiler.

This is a script, and imports nothing of the library, since the program may be another release.
"""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from pkgutil import resolve_name
from runpy import run_path
from typing import Any


def launch(result: str, compiler: str, function: str, *arguments: str) -> None:
    row = {"compiling": 0.0}

    def add(seconds: float) -> None:
        row["compiling"] += seconds

    timer: Any = nullcontext()
    if compiler == "numba":  # A program that has no use for it must not pay for its import.
        from numba.core.event import install_timer

        timer = install_timer("numba:compile", add)
    with timer:
        resolve_name(function)(arguments)
    row["peak_mb"] = run_path(str(Path(__file__).with_name("peak.py")))["peak_mb"]()
    Path(result).write_text(json.dumps(row))


if __name__ == "__main__":
    launch(*sys.argv[1:])
