"""What every workflow script shares: its log, and how it fails."""

import gc
import sys
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from metricfuse._core.errors import InputError

# The object that Snakemake gives a script: input, output, params, wildcards, config and log.
Job: TypeAlias = Any

# Numba and SciPy load so many lasting objects that searching them for garbage, often and once more
# at exit, would take a third of a short job.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def run_as_job(main: Callable[[Job], None]) -> None:
    """Call `main` at once. Warnings and errors go to both the job's log and the terminal."""
    job = main.__globals__["snakemake"]
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with Path(job.log[0]).open("w", encoding="utf-8") as log:

        def tell(message: str) -> None:
            for stream in (log, sys.stderr):
                print(message, file=stream, flush=True)

        warnings.showwarning = lambda message, *_, **__: tell(f"Warning in {job.rule}: {message}")
        print(f"rule: {job.rule}\ninput: {job.input}\nthreads: {job.threads}", file=log, flush=True)
        try:
            main(job)
        except InputError as error:
            tell(f"Error: {error}")
            sys.exit(1)
        except Exception:
            traceback.print_exc(file=log)
            raise
        print(f"wrote: {job.output}", file=log)
    gc.freeze()
