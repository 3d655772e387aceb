"""Threads for kernels that release the GIL.

Work is cut into blocks whose size does not depend on the number of threads, so neither does
any result.
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count() -> int:
    """The usable cores, capped by OMP_NUM_THREADS (Snakemake sets it) and NUMBA_NUM_THREADS."""
    caps = (os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"))
    return min([cpu_count(), *(int(cap) for cap in caps if cap.isdigit() and int(cap) > 0)])


def thread_map(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply `work` to each item on all threads, and return the results in order."""
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(work, items))


def blocks(length: int, size: int) -> list[slice]:
    """Cut range(length) into consecutive slices of at most `size`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
