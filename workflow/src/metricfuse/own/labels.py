"""A user's known classes."""

from dataclasses import dataclass

import numpy as np

from metricfuse._core.errors import InputError
from metricfuse.io.reading.read import read_labels


@dataclass(frozen=True)
class Labels:
    source: str
    names: list[str]
    classes: np.ndarray  # each sample's place in `names`, or -1 if it has no label
    notes: tuple[str, ...]


def load_labels(source: str, ids: list[str]) -> Labels:
    labels, notes = read_labels(source, ids)
    names = sorted({label for label in labels if label is not None})
    if len(names) < 2:
        raise InputError(f"{source}: scores need at least two different labels")
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    classes = np.array([numbers.get(label, -1) for label in labels])
    return Labels(source, names, classes, tuple(f"Labels: {note}" for note in notes))
