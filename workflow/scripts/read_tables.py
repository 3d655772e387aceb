from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

from metricfuse._core.errors import InputError
from metricfuse.data.join import join_views
from metricfuse.io.views import save_views
from metricfuse.model.job import Source
from metricfuse.model.loading import joined_sources
from metricfuse.workflow.job import Job, run_as_job


@run_as_job
def read_tables(job: Job) -> None:
    wanted, seed = job.params.views, job.params.seed
    if job.params.function:
        tables = resolve_name(job.params.function)(*map(Path, job.input.files))
        views = join_views([tables[view["table"] - 1] for view in wanted.values()], seed=seed)
    else:
        # Neither an input nor a param, as other labels are no reason to read the views again.
        labels = job.config["datasets"][job.wildcards.dataset]["labels"]
        sources = [Source(**view) for view in wanted.values()]
        views = joined_sources(sources, None, seed, labels=labels, **job.params.reading)
        if len(views) > len(wanted):
            several = next(view for number, view in enumerate(views) if view.input != number)
            raise InputError(f"a file holds several views; name one, as in {several.source}")
    named = [replace(view, name=name) for view, name in zip(views, wanted, strict=True)]
    save_views(views.holding(named), job.output[0])
