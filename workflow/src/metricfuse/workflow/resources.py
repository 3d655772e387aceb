"""From the estimated work of a job to what it asks of a scheduler."""

import math

# For starting, for compiling kernels, and for a slow file system.
_BASE_MINUTES = 10
# Estimates are rough, nodes differ, and a job that overruns is lost.
_MARGIN = 10


def minutes(core_seconds: float, input_mb: float) -> int:
    """A limit that holds even if the job gains nothing from its threads."""
    return _BASE_MINUTES + math.ceil(_MARGIN * core_seconds / 60 + input_mb / 200)
