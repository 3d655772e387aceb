"""The method `auto` without each of its parts. Most are switched off through a constant."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any
from unittest.mock import patch

import numpy as np

from metricfuse.cluster import ensemble, levels
from metricfuse.experiments.corpus.scores import Row, as_rows, consensus_of, fused, scores
from metricfuse.experiments.corpus.sets import Study
from metricfuse.fusion.auto import method, sample_weights, weights
from metricfuse.graph import links

_FACTORS: dict[str, tuple[Any, str, object]] = {
    "share": (weights, "_copying", lambda likeness: np.eye(len(likeness))),
    "support": (weights, "_support", lambda excess, *_: np.ones(len(excess))),
    "persistence": (weights, "_persistence", lambda *_: 1.0),
    "reliability": (weights, "_RELIABILITY_RANGE", (0.5, 0.5)),
    "closure": (sample_weights, "_CLOSED", (2, 3)),
    "coherence": (method, "coherences", lambda *_: 1.0),
}
# Of the partitions, and of how their consensus is cut.
_RUNS: dict[str, tuple[Any, str, object]] = {
    "wide links": (links, "_SHARES", (1, 0)),
    "narrow links": (links, "_SHARES", (0, 1)),
    "replicates": (levels, "MIN_GROUP", 0),
}
_RULES: dict[str, tuple[Any, str, object]] = {
    "modularity": (levels, "_MODULARITY_POWER", 0),
    "many must be firm": (levels, "FEW", np.inf),
    "parsimony": (levels, "_PARSIMONY", 0),
    "curves": (levels, "_TREE_LIKE", 2),
    "distinct groups": (levels, "_DISTINCT", 2),
    "settled borders": (ensemble.Ensemble, "of_nodes", lambda own, groups, _: groups[own.leaves]),
}


def ablation_rows(study: Study) -> Iterator[Row]:
    for part, change in _FACTORS.items():
        yield from _fused_again(study, f"without {part}", patch.object(*change))
    yield from _fused_again(study, "with denoising", nullcontext(), denoise=True)
    fusion = fused(study)
    lists, graph = fusion.neighbors.positions, fusion.graph
    for part, change in _RUNS.items():
        with patch.object(*change):
            found = scores(study, lists, consensus_of(study, graph, fusion.weights))
        yield from as_rows(study.name, f"without {part}", found)
    consensus = consensus_of(study, graph, fusion.weights)
    for part, change in _RULES.items():
        with patch.object(*change):
            found = scores(study, lists, consensus)
        yield from as_rows(study.name, f"without {part}", found)


def _fused_again(
    study: Study, name: str, change: AbstractContextManager[object], **settings: object
) -> Iterator[Row]:
    with change:
        fusion = fused(study, "auto", **settings)
    consensus = consensus_of(study, fusion.graph, fusion.weights)
    found = scores(study, fusion.neighbors.positions, consensus)
    return as_rows(study.name, name, found)
