"""Read a job's files, line up their samples, and prepare each view."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from metricfuse._core.errors import InputError
from metricfuse._core.messages import collected_warnings, counted, grouped_notes
from metricfuse.data.join import join_views
from metricfuse.features.preparation import Preparation, fit_preparation
from metricfuse.fusion.partial import PartialView
from metricfuse.graph.views import View
from metricfuse.inputs.view import InputView
from metricfuse.io.model import FittedView
from metricfuse.io.reading.read import read_views
from metricfuse.io.reading.sources import parse_source
from metricfuse.model.config import absolute
from metricfuse.model.job import FusionJob, Source

_METRIC_OF_KIND = {"distance": "precomputed", "similarity": "similarity", "neighbors": "neighbors"}


@dataclass(frozen=True)
class ReadyView:
    name: str
    source: int  # its place among the job's sources
    table: int  # views that differ only in their metric share this number
    read: InputView
    preparation: Preparation | None
    partial: PartialView

    def fitted(self, weight: float, scales: np.ndarray | None) -> FittedView:
        preparation = self.preparation
        return FittedView(
            name=self.name,
            source=self.source,
            table=self.table,
            key=parse_source(self.read.source).key,
            kind=self.read.kind,
            has_ids=self.read.has_ids,
            data_type=preparation.data_type if preparation else None,
            scaling=preparation.scaling if preparation else None,
            metric=preparation.metric if preparation else None,
            weight=float(weight),
            rows=self.partial.rows.astype(np.int32),
            features=self.partial.view.matrix if preparation else None,
            scales=scales,
            preparation=preparation.arrays() if preparation else {},
        )


@dataclass(frozen=True)
class Loaded:
    ids: list[str]
    views: list[ReadyView]
    notes: list[str]
    warnings: list[str]

    def images(self) -> list[str | None] | None:
        """An image file for each sample that has one, if any has."""
        files: dict[str, str] = {}
        for view in reversed(self.views):
            files |= zip(view.read.ids, map(str, view.read.images or ()), strict=False)
        return [files.get(sample) for sample in self.ids] if files else None

    def descriptors(self) -> list[str] | None:
        return list(dict.fromkeys(filter(None, (v.read.descriptor for v in self.views)))) or None

    def pinned(self, job: FusionJob) -> FusionJob:
        """The job with its defaults spelt out, so that it means the same in a later release."""
        sources = []
        for number, source in enumerate(job.views):
            views = [view for view in self.views if view.source == number]
            kinds = {view.read.kind for view in views}
            metrics = [view.preparation.metric if view.preparation else None for view in views]
            scalings = [view.preparation.scaling if view.preparation else None for view in views]
            if len({view.table for view in views}) == len(views):
                metrics, scalings = (x[:1] if len(set(x)) == 1 else x for x in (metrics, scalings))
            metric, scaling = (x if len(x) > 1 else x[0] for x in (metrics, scalings))
            # Lists may come from sparse distances, and distances from images; neither says so.
            is_plain = len(kinds) == 1 and "neighbors" not in kinds and not views[0].read.images
            kind = kinds.pop() if is_plain else source.kind
            sources.append(Source(absolute(source.file), kind, metric, scaling, source.samples_in))
        pictured = (job.views[view.source].file for view in self.views if view.read.images)
        has_keys = any(parse_source(file).key for file in pictured)
        descriptors = job.descriptors if has_keys else self.descriptors()
        return replace(job, views=tuple(sources), descriptors=descriptors)


def load_views(job: FusionJob, progress: Callable[[str], None]) -> Loaded:
    progress(f"Reading {counted(len(job.views), 'input')}")
    with collected_warnings() as warned:
        return Loaded(*_ready_views(job), warned)


def _ready_views(job: FusionJob) -> tuple[list[str], list[ReadyView], list[str]]:
    read = read_views(
        [source.file for source in job.views],
        kinds=[source.kind for source in job.views],
        samples_in=[source.samples_in for source in job.views],
        descriptors=job.descriptors,
    )
    joined = join_views(read, seed=job.seed)
    owners = _owners(job.views, read)
    views: list[ReadyView] = []
    notes = [(view.name, note) for view in joined.views for note in view.notes]
    for table, (view, rows, owner) in enumerate(
        zip(joined.views, joined.rows, owners, strict=True)
    ):
        place = table - owners.index(owner)
        settings = _settings(job.views[owner], place, owners.count(owner))
        for metric, scaling in settings:
            if view.kind != "features":
                if metric or scaling:
                    message = f"{view.name} is of the kind {view.kind}, so it takes no "
                    warnings.warn(message + ("metric" if metric else "scaling"), stacklevel=2)
                partial = PartialView(View(view.matrix, _METRIC_OF_KIND[view.kind]), rows)
                views.append(ReadyView(view.name, owner, table, view, None, partial))
                break
            preparation = fit_preparation(view, metric=metric, scaling=scaling, impute=job.impute)
            name = view.name if len(settings) == 1 else f"{view.name}_{preparation.metric}"
            while name in (other.name for other in views):
                name += f"_{preparation.scaling}"
            notes += ((name, note) for note in preparation.notes)
            scaled = View(preparation.apply(view), preparation.metric)
            partial = PartialView(scaled, rows, is_euclidean=preparation.metric == "euclidean")
            views.append(ReadyView(name, owner, table, view, preparation, partial))
    return joined.ids, views, [*joined.notes, *grouped_notes(notes)]


def _owners(sources: Sequence[Source], views: Sequence[InputView]) -> list[int]:
    """The source of each view. Views come in the order of their sources, one or more from each."""
    owners: list[int] = []
    owner, taken = 0, list[str]()
    for view in views:
        asked, found = parse_source(sources[owner].file), parse_source(view.source)
        is_part = found.path == asked.path and (found.key or "").startswith(asked.key or "")
        is_done = sources[owner].file in taken or view.source in taken
        if taken and (is_done or not is_part) and owner + 1 < len(sources):
            owner, taken = owner + 1, []
        taken.append(view.source)
        owners.append(owner)
    return owners


def _settings(source: Source, place: int, n_tables: int) -> list[tuple[str | None, str | None]]:
    """The metric and scaling of each view that one of a source's tables gives."""
    lists = [x if isinstance(x, list) else [x] for x in (source.metric, source.scaling)]
    count = n_tables if n_tables > 1 else len(lists[0])
    for name, values in zip(("metrics", "scalings"), lists, strict=True):
        if len(values) not in (1, count):
            raise InputError(
                f"{source.file} gives {count} view{'s' * (count > 1)}, and there are "
                f"{len(values)} {name}; give one, or one for each view"
            )
    pairs = list(zip(*(values * (count // len(values)) for values in lists), strict=True))
    return [pairs[place]] if n_tables > 1 else pairs
