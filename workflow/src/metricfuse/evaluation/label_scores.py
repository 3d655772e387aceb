"""Scores against a user's labels, for each view alone and for the fusion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from metricfuse._core.errors import InputError
from metricfuse.evaluation.clustering import clustering_scores
from metricfuse.evaluation.retrieval import listed_map, precision, precision_depth


@dataclass(frozen=True)
class KnownClasses:
    names: list[str]
    classes: np.ndarray  # each sample's place in `names`, or -1 if it has no label
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, labels: Sequence[str | None], notes: tuple[str, ...] = ()) -> Self:
        names = sorted({label for label in labels if label})
        if len(names) < 2:
            raise InputError("scores need at least two different labels")
        numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
        return cls(names, np.array([numbers.get(label, -1) for label in labels]), notes)


@dataclass(frozen=True)
class Score:
    """In percent, over the labelled samples."""

    title: str
    samples: int
    depth: int
    precision: float
    map: float  # over the listed neighbours
    nmi: float | None = None
    ari: float | None = None
    accuracy: float | None = None


def score(
    title: str,
    rows: np.ndarray,
    lists: np.ndarray,
    clusters: np.ndarray | None,
    classes: np.ndarray,
) -> Score | None:
    """Of the samples at `rows`; None if none of them has a label."""
    rows = rows[classes[rows] >= 0]
    if not len(rows):
        return None
    retrieved = precision(lists, classes, rows), listed_map(lists, classes, rows)
    found = Score(title, len(rows), precision_depth(classes), *retrieved)
    if clusters is None:
        return found
    scores, _ = clustering_scores(classes[rows], clusters[None, rows])
    return replace(found, nmi=scores["nmi"], ari=scores["ari"], accuracy=scores["acc_avg"])
