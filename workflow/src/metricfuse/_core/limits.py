"""How much input is accepted. Readers check a size before they load it, where a file states it."""

from pathlib import Path

from metricfuse._core.errors import InputError
from metricfuse._core.memory import require_memory

MAX_FILE_BYTES = 16 * 10**9
MAX_SAMPLES = 4_000_000
MAX_FEATURES = 2_000_000

# As read, in ID order, and scaled.
_COPIES = 3


def check_file(path: Path) -> None:
    if not path.is_file():
        raise InputError("it is a pipe or a device, which cannot be read twice; save it as a file")
    size = path.stat().st_size
    if size == 0:
        raise InputError("the file is empty")
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"the file has {size / 1e9:,.1f} GB, and the limit is {MAX_FILE_BYTES / 1e9:g} GB"
        )


def check_values(count: int) -> None:
    """Refuse to load more numbers than memory can take through preparation."""
    require_memory(_COPIES * 8 * count, f"reading {count:,} values")


def check_shape(n_samples: int, n_features: int = 0) -> None:
    if n_samples > MAX_SAMPLES:
        raise InputError(f"there are {n_samples:,} samples, and the limit is {MAX_SAMPLES:,}")
    if n_features > MAX_FEATURES:
        raise InputError(f"there are {n_features:,} features, and the limit is {MAX_FEATURES:,}")
