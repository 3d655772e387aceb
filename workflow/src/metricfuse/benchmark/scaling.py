"""Run `metricfuse fuse` or a peer from files to results, and note its time, memory and scores."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name

from metricfuse._core.errors import InputError
from metricfuse._core.source_hash import SOURCE_ROOT
from metricfuse.benchmark.outcome import outcome
from metricfuse.benchmark.process import Row

STAGES = ("reading", "searching", "fusing", "clustering", "checking", "writing")
_STEP = re.compile(rf"^\[ *([\d.]+) s\] ({'|'.join(STAGES)})", re.MULTILINE | re.IGNORECASE)
_MAX_RUNS = 3
_REPEAT_SECONDS = 60


def command_rows(
    data: str,
    method: str,
    program: str,
    arguments: Sequence[str],
    labels: str,
    out: str,
    seed: int,
    query: str = "",
    is_first: bool = False,
) -> Iterator[Row]:
    """The median of three runs, or of as many as start within a minute.

    `program` names a main function. A fixed `out` lets the next attempt clear the gigabytes that
    a killed one leaves. `query` names a further measurement. If it `is_first`, each run starts with
    an empty cache of kernels.
    """
    runs: list[Row] = []
    while len(runs) < _MAX_RUNS and sum(run["seconds"] for run in runs) < _REPEAT_SECONDS:
        shutil.rmtree(out, ignore_errors=True)
        runs.append(_run(program, [*arguments, "--out", out], Path(out), is_first))
    row = sorted(runs, key=lambda run: run["seconds"])[(len(runs) - 1) // 2]
    row |= outcome(Path(out), labels)
    if query:
        row |= resolve_name(query)(Path(out), row["samples"], seed)
    shutil.rmtree(out)
    inputs = sum(Path(file).stat().st_size for file in arguments if Path(file).is_file())
    yield row | {"data": data, "method": method, "runs": len(runs), "input_mb": inputs / 1e6}


def _run(program: str, arguments: list[str], out: Path, is_first: bool) -> Row:
    """Later runs leave out the compiler's time, as some peers compile anew in every process."""
    out.parent.mkdir(parents=True, exist_ok=True)
    result, launcher = out.with_suffix(".run"), Path(__file__).with_name("launcher.py")
    command = [sys.executable, "-P", str(launcher), str(result)]
    cache = {"NUMBA_CACHE_DIR": str(out / "kernels")} if is_first else {}
    before, start = os.times(), time.perf_counter()
    run = subprocess.run(
        [*command, program, *arguments],
        env=os.environ | {"PYTHONPATH": str(SOURCE_ROOT)} | cache,
        stderr=subprocess.PIPE,
        text=True,
    )
    seconds, after = time.perf_counter() - start, os.times()
    print(run.stderr, file=sys.stderr)
    if run.returncode:
        raise InputError(f"{program} ended with the status {run.returncode}")
    facts = json.loads(result.read_text())
    result.unlink()
    processor, left_out = sum(after[2:4]) - sum(before[2:4]), 0 if is_first else facts["compiling"]
    return stage_seconds(run.stderr, seconds) | {
        "seconds": seconds - left_out,
        "cpu_seconds": processor - left_out,
        "compile_seconds": facts["compiling"],
        "peak_mb": facts["peak_mb"],
    }


def stage_seconds(log: str, total: float) -> Row:
    """From the command's progress lines. The last stage also bears Python's start and exit."""
    marks = [(stage.lower(), float(start)) for start, stage in _STEP.findall(log)]
    seconds = defaultdict[str, float](float)
    for (stage, start), (_, end) in pairwise([*marks, ("", total)]):
        seconds[stage] += end - start
    return dict(seconds)
