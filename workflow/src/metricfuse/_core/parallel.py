"""Threads for kernels that release the GIL.

Work is cut into blocks whose size does not depend on the number of threads, so neither does
any result.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import cache, lru_cache
from typing import Any, TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREAD_NAME = "metricfuse"
_usable_cores = cache(cpu_count)  # It reads the container's limits from disk.


def thread_count() -> int:
    """The usable cores, capped by OMP_NUM_THREADS (Snakemake sets it) and NUMBA_NUM_THREADS."""
    caps = (os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"))
    return min([_usable_cores(), *(int(cap) for cap in caps if cap.isdigit() and int(cap) > 0)])


@cache
def _pool(n_threads: int, process_id: int) -> ThreadPoolExecutor:
    """Kept, because starting threads can take longer than a step. A forked child gets its own."""
    return ThreadPoolExecutor(n_threads, thread_name_prefix=_THREAD_NAME)


def thread_map(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply `work` to each item on all threads, and return the results in order."""
    items = list(items)
    n_threads = thread_count() if len(items) > 1 else 1
    # A worker that waited for its own pool would wait forever.
    if n_threads == 1 or threading.current_thread().name.startswith(_THREAD_NAME):
        return [work(item) for item in items]
    context = copy_context()  # A run collects its threads' warnings too.
    pool = _pool(n_threads, os.getpid())
    return list(pool.map(lambda item: context.copy().run(work, item), items))


def side_by_side(jobs: Sequence[Callable[[], Any]]) -> list[Any]:
    """Run unlike jobs at once, so that one's serial steps fill the cores that another leaves idle.

    Each may still use `thread_map`. The first runs on the caller's thread, so it alone may warn.
    """
    n_threads = min(thread_count(), len(jobs))
    if n_threads < 2 or threading.current_thread().name.startswith(_THREAD_NAME):
        return [job() for job in jobs]
    # The limit holds for the whole process, so one job must not lift it under another.
    with one_blas_thread(), ThreadPoolExecutor(n_threads) as pool:
        others = [pool.submit(copy_context().run, job) for job in jobs[1:]]
        return [jobs[0](), *(other.result() for other in others)]


def one_blas_thread() -> AbstractContextManager[object]:
    """BLAS rounds differently on several threads."""
    return _libraries(len(sys.modules)).limit(limits=1, user_api="blas")


@lru_cache(1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


def blocks(length: int, size: int) -> list[slice]:
    """Cut range(length) into consecutive slices of at most `size`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
