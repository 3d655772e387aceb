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
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unrelated: list[int] = field(default_factory=list)  # views at fault for agreeing with no other
    engine: str = "exact"
    # For each view, the estimated share of true neighbours that its search found; None if all.
    recalls: list[float | None] = field(default_factory=list)
    sample_weights: np.ndarray | None = None  # samples x views, if they differ between samples

    # A run for neighbours only has none of the rest.
    suggested: int = 0
    stability: float | None = None
    evidence: list[tuple[int, float]] = field(default_factory=list)  # by the number of clusters
    structure: tuple[str, str] = ("", "")  # a `Verdict`
    valley: tuple[Any, ...] = ()  # a `Valley`
    helped: tuple[str, str] = ("", "")  # a `Verdict`, as far as it goes without labels
    held_out_views: list[dict[str, Any]] = field(default_factory=list)
    associations: list[tuple[Any, ...]] = field(default_factory=list)  # each an `Association`
    markers: list[dict[str, Any]] = field(default_factory=list)
    heat_maps: list[dict[str, Any]] = field(default_factory=list)


def save_diagnostics(diagnostics: Diagnostics, ids: list[str], path: Path) -> None:
    facts = {fact.name: getattr(diagnostics, fact.name) for fact in fields(Diagnostics)}
    arrays = {key: facts.pop(key) for key in list(facts) if isinstance(facts[key], np.ndarray)}
    store.save(path, ids, facts=packed(facts), **arrays)


def load_diagnostics(path: Path) -> Diagnostics:
    stored = store.load(path)
    found = {**unpacked(stored["facts"]), **stored.arrays}
    return Diagnostics(**{f.name: found[f.name] for f in fields(Diagnostics) if f.name in found})
