"""What a run learns for its report, beyond the model. Only the workflow stores it."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from metricfuse.io import store
from metricfuse.io.store import packed, unpacked


@dataclass(frozen=True)
class Diagnostics:
    view_neighbors: np.ndarray  # (view, sample, rank): each view's own nearest, padded with -1
    entry: dict[str, Any]  # the config entry that repeats the run
    warnings: list[str]
    notes: list[str]
    convergence: list[float]
    suggested: int
    stability: float | None  # of the clusters
    unrelated: list[int]  # the views that agree with no other
    other_neighbor_counts: list[dict[str, Any]]
    held_out_views: list[dict[str, Any]]
    images: list[str | None] | None  # the image file of each sample
    engine: str = "exact"
    # For each view, the estimated share of true neighbours that its search found; None if all.
    recalls: list[float | None] = field(default_factory=list)
    evidence: list[tuple[int, float]] = field(default_factory=list)  # by the number of clusters
    sample_weights: np.ndarray | None = None  # samples x views, if they differ between samples


def save_diagnostics(diagnostics: Diagnostics, ids: list[str], path: Path) -> None:
    facts = {fact.name: getattr(diagnostics, fact.name) for fact in fields(Diagnostics)}
    arrays = {key: facts.pop(key) for key in list(facts) if isinstance(facts[key], np.ndarray)}
    store.save(path, ids, facts=packed(facts), **arrays)


def load_diagnostics(path: Path) -> Diagnostics:
    stored = store.load(path)
    found = {**unpacked(stored["facts"]), **stored.arrays}
    return Diagnostics(**{f.name: found[f.name] for f in fields(Diagnostics) if f.name in found})
