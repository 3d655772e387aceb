"""Store the clusters of one run."""

from pathlib import Path

import numpy as np

from metricfuse.io import store
from metricfuse.io.tables import write_table


def save_clusters(
    rounds_path: Path,
    table_path: Path,
    ids: list[str],
    rounds: np.ndarray,
    n_fitted: int,
    **others: np.ndarray,
) -> None:
    """Every round for scoring, and the first as a table. Fitting saw the first `n_fitted` IDs."""
    store.save(rounds_path, ids, clusters=rounds, n_fitted=n_fitted, **others)
    write_table(table_path, ("id", "cluster"), zip(ids, rounds[0], strict=True))


def class_count(samples: str) -> int:
    """All that clustering is told of the labels."""
    return int(store.load(samples, "n_classes")["n_classes"])
