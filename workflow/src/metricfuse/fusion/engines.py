"""Choose between an exact engine, which holds n x n matrices, and a sparse one, which does not."""

import logging

from metricfuse._core.errors import InputError
from metricfuse._core.memory import available_memory, require_memory

# Up to how many samples each method prefers its exact engine, which takes minutes there.
MOST_EXACT_AUTO = 12_000
MOST_EXACT_CRDP = 30_000

_log = logging.getLogger("metricfuse")


def choose_engine(
    engine: str, n_samples: int, *, exact_bytes: float, sparse_bytes: float, most_exact: int
) -> str:
    """The engine to use. One that cannot fit is refused, with the estimate."""
    chosen, reason = engine_and_reason(engine, n_samples, exact_bytes, most_exact)
    task = f"fusing {n_samples:,} samples"
    if chosen == "exact":
        require_memory(exact_bytes, f"{task} exactly (the sparse engine needs far less)")
    else:
        require_memory(sparse_bytes, f"{task} with the sparse engine")
    _log.info(reason)
    return chosen


def engine_and_reason(
    engine: str, n_samples: int, exact_bytes: float, most_exact: int, *, check_memory: bool = True
) -> tuple[str, str]:
    if engine not in ("auto", "exact", "sparse"):
        raise InputError(f"engine must be 'auto', 'exact' or 'sparse', got {engine!r}")
    if engine != "auto":
        return engine, f"The engine is {engine}, as asked."
    if n_samples > most_exact:
        return "sparse", f"The engine is sparse, as there are over {most_exact:,} samples."
    if check_memory and exact_bytes > (available := available_memory()):
        return "sparse", (
            f"The engine is sparse, as the exact one needs about {exact_bytes / 1e9:,.1f} GB of "
            f"memory, and {available / 1e9:,.1f} GB is available."
        )
    return "exact", f"The engine is exact, and needs about {exact_bytes / 1e9:,.1f} GB of memory."
