"""The config that repeats a run in the workflow."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from metricfuse.data.view import View, ViewSet
from metricfuse.fusion.planning import FusionPlan
from metricfuse.io.folder import CONFIG_START
from metricfuse.io.reading.sources import InMemory, parse_source, stem_and_key
from metricfuse.model.job import PREPARING, FusionJob, Source

HEADER = f"""{CONFIG_START}. A later run into this folder replaces it.
# To repeat the run in the workflow, go to the folder of this file and type: metricfuse run fusion
"""
_FROM_MEMORY = (
    "# Some inputs came from memory. Save them beside this file, under the names below.\n"
)
_MEMORY = "memory:"
FILE_KEYS = ("batch", "labels", "covariates")


def pinned_entry(job: FusionJob, views: ViewSet, plan: FusionPlan) -> dict[str, Any]:
    """The job with its defaults spelt out, so that it means the same in a later release."""
    sources = [_pinned(source, number, views) for number, source in enumerate(job.views)]
    unkeyed = [view for view in views if not stem_and_key(job.views[view.input].file)[1]]
    settings = plan.settings | {k: job.settings[k] for k in job.settings.keys() & {"weights"}}
    settings |= {"engine": plan.engine} if plan.method.max_exact else {}
    settings = {"rule": "half-diagonal"} | settings if job.method == "snf" else settings
    descriptors = descriptors_of(views.holding(unkeyed))
    job = replace(job, batch=job.batch and located(job.batch))
    return replace(job, views=tuple(sources), settings=settings, descriptors=descriptors).entry()


def descriptors_of(views: ViewSet) -> list[str] | None:
    return list(dict.fromkeys(filter(None, (view.descriptor for view in views)))) or None


def located(source: str | InMemory) -> str:
    """An absolute path. A link to a file is not followed, because its own name names the view."""
    if isinstance(source, InMemory):
        return f"{_MEMORY}{source.name}.csv"
    path, key = parse_source(source)
    path = path.resolve() if path.name == ".." else path.parent.resolve() / path.name
    return f"{path}:{key}" if key else str(path)


def config_text(entry: dict[str, Any], folder: Path) -> str:
    """Paths start from `folder`, so that results and data can move together."""

    def relative(file: str) -> str:
        if file.startswith(_MEMORY):
            return file.removeprefix(_MEMORY)
        try:
            return os.path.relpath(file, folder.resolve())
        except ValueError:  # It lies on another drive.
            return file

    files = [*(view["file"] for view in entry["views"]), *(entry.get(key, "") for key in FILE_KEYS)]
    entry = entry | {"views": [view | {"file": relative(view["file"])} for view in entry["views"]]}
    entry |= {key: relative(entry[key]) for key in FILE_KEYS if key in entry}
    config = {"version": 1, "fusions": {"fusion": entry}}
    text = yaml.safe_dump(config, sort_keys=False, allow_unicode=True, width=1000)
    return _FROM_MEMORY * any(file.startswith(_MEMORY) for file in files) + text


def _pinned(source: Source, number: int, all_views: ViewSet) -> Source:
    views = [view for view in all_views if view.input == number]
    kinds = {view.kind for view in views}
    settings: dict[str, Any] = {}
    for key in PREPARING:
        values = [getattr(view.preparation, key, None) for view in views]
        values = [view.metric for view in views] if key == "metric" else values
        is_one = len(set(values)) == 1 and len({view.table for view in views}) == len(views)
        # A scaling that is spelt out means no components, unless they are spelt out too.
        settings[key] = (values[0] if is_one else values) if any(values) else None
    # Lists may come from sparse distances, and distances from images; neither says so.
    is_plain = len(kinds) == 1 and "neighbors" not in kinds and not views[0].images
    kind = kinds.pop() if is_plain else source.kind
    sides = {view.samples_in for view in views}
    side = sides.pop() if len(sides) == 1 and kind == "features" else None
    source = replace(source, file=located(source.file), samples_in=source.samples_in or side)
    return replace(_with_descriptors(source, views), kind=kind, **settings)


def _with_descriptors(source: Source, views: list[View]) -> Source:
    """A source with a key names its own descriptors, and so the revision of each model."""
    names = dict.fromkeys(view.descriptor or "" for view in views)
    if "" in names or source.file.startswith(_MEMORY) or not parse_source(source.file).key:
        return source
    columns = "".join((views[0].key or "").rpartition(":")[:2])
    return replace(source, file=f"{parse_source(source.file).path}:{columns}{','.join(names)}")
