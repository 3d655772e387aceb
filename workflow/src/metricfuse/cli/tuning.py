"""Settings of the interpreter that suit a short run, and that a library must not impose."""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


@contextmanager
def tuned() -> Iterator[None]:
    """Enter it before NumPy is imported."""
    # By default, idle BLAS threads spin for a tenth of a second on the cores that kernels need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # Imports make many objects and no garbage, and at exit there is no point in looking for any.
    atexit.register(gc.freeze)
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
