"""The first stages of a job: read its inputs, join their samples, and prepare each view."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from metricfuse._core.errors import InputError, naming
from metricfuse._core.messages import collected_warnings, counted
from metricfuse.data.join import join_views
from metricfuse.data.view import View, ViewSet
from metricfuse.features.batches import without_batches
from metricfuse.features.pretrained.files import model_files
from metricfuse.features.registry import DESCRIPTORS, descriptor_named, short_name
from metricfuse.features.stage import Choice, prepare_views
from metricfuse.io.reading.read import read_views
from metricfuse.model.job import PREPARING, FusionJob, Source
from metricfuse.model.known import KnownSources, load_batches
from metricfuse.model.measured import with_measured

_MIN_SAMPLES = 3


def joined_sources(
    sources: Sequence[Source], descriptors: list[str] | None, seed: int, **options: Any
) -> ViewSet:
    """`options` are those of `read_views`."""
    views = read_views(
        [source.file for source in sources],
        kinds=[source.kind for source in sources],
        samples_in=[source.samples_in for source in sources],
        descriptors=descriptors,
        names=[source.name for source in sources],
        **options,
    )
    for view in views:
        if view.images and view.n_samples == 1:
            raise InputError(f"{view.source}: it is one image; give a folder of several")
    _refuse_unused(descriptors or (), views)
    return join_views(views, seed=seed)


def _refuse_unused(descriptors: Sequence[str], views: Sequence[View]) -> None:
    """A table's numbers must not pass for the texts that were asked for."""
    used = {short_name(view.descriptor) for view in views if view.descriptor}
    for name in descriptors:
        own = descriptor_named(name)
        if (own.model or own.medium == "texts") and short_name(name) not in used:
            if name not in DESCRIPTORS:
                model_files(name)  # It may be misspelt.
            raise InputError(
                f"no input was described by {name}; give a folder of images or text files that it "
                "reads, or a column of texts as FILE:COLUMN"
            )


def load_job(
    job: FusionJob, progress: Callable[[str], None], known: KnownSources | None = None
) -> ViewSet:
    """Only the labels' IDs are read: they tell which side of a table holds the samples."""
    known = known or KnownSources()
    progress(f"Reading {counted(len(job.views), 'input')}")
    with collected_warnings() as warned:
        joined = joined_sources(
            job.views,
            job.descriptors,
            job.seed,
            labels=known.labels,
            left_out=[*known.columns(), *([job.batch] if isinstance(job.batch, str) else [])],
            match_ids=job.match_ids,
            skip_unreadable=job.skip_unreadable,
            progress=progress,
        )
        wanted = []
        for number, source in enumerate(job.views):
            own = [view for view in joined if view.input == number]
            for view, choices in zip(own, _choices(source, len(own)), strict=True):
                wanted += [(view, c) for c in (choices if view.holds_features else choices[:1])]
        tables, chosen = zip(*wanted, strict=True)
        raw = job.fuses_by.reads == "raw features"
        views = prepare_views(joined.holding(tables), chosen, impute=job.impute, raw=raw)
        views = views.holding(list(map(with_measured, views, tables)))
        if job.batch:
            batches = load_batches(job.batch, views.ids, job.match_ids)
            with naming(job.batch):
                views = without_batches(views, batches)
    smallest = min(views, key=lambda view: view.n_samples)
    if smallest.n_samples < _MIN_SAMPLES:
        raise InputError(
            f"{smallest.name} holds {counted(smallest.n_samples, 'sample')}, "
            f"and a view needs at least {_MIN_SAMPLES}"
        )
    return replace(views, warnings=tuple(warned))


def _choices(source: Source, n_tables: int) -> list[list[Choice]]:
    """For each of a source's tables, the metric and scaling of each view that it gives."""
    lists = [x if isinstance(x, list) else [x] for x in (getattr(source, key) for key in PREPARING)]
    count = n_tables if n_tables > 1 else len(lists[0])
    for name, values in zip(("metrics", "scalings", "numbers of components"), lists, strict=True):
        if len(values) not in (1, count):
            raise InputError(
                f"{source.file} gives {counted(count, 'view')}, and there are "
                f"{len(values)} {name}; give one, or one for each view"
            )
    choices = list(map(Choice, *(values * (count // len(values)) for values in lists)))
    return [[choice] for choice in choices] if n_tables > 1 else [choices]
