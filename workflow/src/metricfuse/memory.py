"""Refuse work that cannot fit, before it starts."""

import psutil

from metricfuse.errors import InputError


def require_memory(n_bytes: float, task: str) -> None:
    """Raise InputError if `task` needs more memory than the machine has free."""
    available = psutil.virtual_memory().available
    if n_bytes > available:
        raise InputError(
            f"{task} needs about {n_bytes / 1e9:,.1f} GB of memory, "
            f"and {available / 1e9:,.1f} GB is available"
        )
