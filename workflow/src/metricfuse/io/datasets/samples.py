"""Put the samples of a data set in an order that carries no information, and store them."""

from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from metricfuse._core.errors import InputError
from metricfuse.data.ids import hash_order
from metricfuse.io import store
from metricfuse.io.images import image_arrays
from metricfuse.io.tables import SURVIVAL, write_table


class Sample(NamedTuple):
    id: str
    label: str
    image: Any  # a 2-D array of grey values from 0 to 255, the bytes of an image file, or None
    survival: tuple[str, ...] = ()  # the cells of SURVIVAL, if the data set has them


def numbered_samples(prefix: str, images: Any, labels: Any) -> list[Sample]:
    """Samples whose only name is their place in the source."""
    return [Sample(f"{prefix}{i:04}", str(labels[i]), images[i]) for i in range(len(images))]


def in_hash_order(samples: list[Sample], seed: int) -> list[Sample]:
    """Public sets are sorted by class, so a tie broken by position would leak labels."""
    ids = [sample.id for sample in samples]
    store.positions_of(ids, ids, "the data set")
    return [samples[place] for place in hash_order(ids, seed)]


def subset(
    everyone: list[Sample], classes: int = 0, per_class: int = 0, samples: int | None = None
) -> list[Sample]:
    """Cut down by class, if that is asked, and then to the first so many `samples`."""
    return (_of_classes(everyone, classes, per_class) if classes else everyone)[:samples]


def _of_classes(samples: list[Sample], classes: int, per_class: int) -> list[Sample]:
    """The first `per_class` samples of each of the first `classes` classes to appear."""
    members = defaultdict(list)
    for sample in samples:
        members[sample.label].append(sample.id)
    members.pop("", None)
    kept = {sample for ids in list(members.values())[:classes] for sample in ids[:per_class]}
    return [sample for sample in samples if sample.id in kept]


def save_samples(samples: list[Sample], samples_path: Path, labels_path: Path) -> None:
    """Labels go in a file of their own, which only evaluation and reports read."""
    if not samples:
        raise InputError("the source holds none of the expected samples")
    n_classes = len({sample.label for sample in samples} - {""})
    images = {} if samples[0].image is None else image_arrays([s.image for s in samples])
    store.save(samples_path, [sample.id for sample in samples], n_classes=n_classes, **images)
    columns = ("id", "label", *(SURVIVAL if samples[0].survival else ()))
    write_table(labels_path, columns, ((s.id, s.label, *s.survival) for s in samples))
