"""What a run leaves: its model, and a record for the report, which only the workflow stores."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from metricfuse.cluster.fit import Fit
from metricfuse.cluster.numbering import Change
from metricfuse.diagnostics.stage import Diagnostics, Landmarks
from metricfuse.io import store
from metricfuse.io.layouts.sources import stem_and_key
from metricfuse.io.model import Model
from metricfuse.pipeline.config import pinned_entry
from metricfuse.pipeline.options import Entry, Options
from metricfuse.pipeline.provenance import Input, inputs_of


@dataclass(frozen=True, eq=False)
class Record:
    __pydantic_config__: ClassVar = {"arbitrary_types_allowed": True}

    diagnostics: Diagnostics
    entry: Entry | None  # that repeats the run, if a config can
    seed: int
    asked: tuple[int, int] | None  # the ends of a range of numbers of clusters, if one was given
    notes: list[str]
    warnings: list[str]
    inputs: list[Input] = field(default_factory=list)  # the views and the batch, as they were
    changes: list[Change] = field(default_factory=list)  # since the run that it is numbered like


def model_of(fit: Fit, landmarks: Landmarks, options: Options) -> Model:
    return replace(
        Model.of(fit),
        method=options.method_name,
        top=options.top,
        sources=tuple(source.name or stem_and_key(source.file)[0] for source in options.views),
        map=landmarks.map,
        references=landmarks.references,
    )


def record_of(
    fit: Fit, diagnostics: Diagnostics, options: Options, warnings: Sequence[str]
) -> Record:
    counts = options.clusters
    return Record(
        diagnostics,
        pinned_entry(options, fit.views, fit.plan),
        options.seed,
        (counts[0], counts[-1]) if isinstance(counts, range) else None,
        list(fit.views.notes),
        [*fit.views.warnings, *warnings],
    )


def fused_inputs(options: Options) -> list[Input]:
    views = [own for view in options.views for own in inputs_of("view", view.file)]
    return views + inputs_of("batch", options.batch)


def save_record(record: Record, ids: list[str], path: Path) -> None:
    arrays = {k: x for k, x in vars(record.diagnostics).items() if isinstance(x, np.ndarray)}
    others = replace(record.diagnostics, **dict.fromkeys(arrays))  # type: ignore[arg-type]
    store.save(path, ids, facts=store.packed(asdict(replace(record, diagnostics=others))), **arrays)


def load_record(path: Path) -> Record:
    from pydantic import TypeAdapter  # Slow to import.

    arrays = store.load(path).arrays
    facts = store.unpacked(arrays.pop("facts"))
    facts["diagnostics"] |= arrays
    return TypeAdapter(Record).validate_python(facts)
