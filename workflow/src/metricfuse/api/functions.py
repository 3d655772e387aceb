"""`metricfuse.fuse` and `metricfuse.load`."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from metricfuse._core.errors import InputError
from metricfuse._core.memory import available_memory
from metricfuse._core.spill import spilling
from metricfuse.api.finishing import Finished
from metricfuse.api.inputs import (
    as_source,
    described_by,
    given_ids,
    named_inputs,
    plain,
)
from metricfuse.api.results import Folder, Result
from metricfuse.io.model import load_model
from metricfuse.model.config import FILE_KEYS
from metricfuse.model.job import FusionJob
from metricfuse.model.known import KnownSources, load_known
from metricfuse.model.loading import load_job
from metricfuse.model.run import run_job


def fuse(views: Any, **options: Any) -> Result:
    """Fuse views of the same samples and cluster them, as `metricfuse fuse` does.

    Parameters
    ----------
    views : list or dict, or MuData
        Each view is a path, an array, a sparse matrix, a DataFrame or an AnnData. The keys of a
        dict name them. Views are joined by sample ID, and a sample may lack some.
    **options
        The keys of an entry under `fusions` in the config, such as `clusters`, `method`,
        `weights`, `set`, `metric`, `labels`, `batch`, `covariates` and `seed`. `labels` and
        `batch` may also be a Series, a list or the name of a column of `obs`; `covariates` a
        DataFrame or a list of such names; and `method` a function.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> import metricfuse
    >>> X = load_wine(as_frame=True).data
    >>> result = metricfuse.fuse({"taste": X.iloc[:, :6], "look": X.iloc[:, 6:]}, clusters=3)
    >>> result.clusters.nunique(), list(result.views["view"])
    (3, ['taste', 'look'])
    >>> placed = result.query({"look": X.iloc[:2, 6:]})
    >>> placed.clusters.equals(result.clusters[:2])
    True
    """
    job = _job(views, options)
    sources = [source.file for source in job.views]
    described = described_by(views, options, sources)
    known = KnownSources.from_entry(options | dict.fromkeys(FILE_KEYS) | described)
    finished = finished_job(replace(job, batch=described.get("batch")), known)
    return Result(finished.model, finished, given_ids(sources))


def load(folder: Folder) -> Result:
    """Open the results of `fuse`, from their folder or from its model.npz.

    Examples
    --------
    >>> import tempfile
    >>> from sklearn.datasets import load_iris
    >>> import metricfuse
    >>> X = load_iris().data
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     metricfuse.fuse([X[:, :2], X[:, 2:]], clusters=3).save(folder)
    ...     placed = metricfuse.load(folder).query([None, X[:5, 2:]])
    >>> placed.neighbors.shape
    (100, 4)
    """
    folder = Path(folder).expanduser()
    file = folder if folder.is_file() else folder / "model.npz"
    if not file.is_file():
        raise InputError(f"{folder} holds no model.npz; give the --out folder of `metricfuse fuse`")
    return Result(load_model(file), file.absolute(), {})


def finished_job(
    job: FusionJob,
    sources: KnownSources,
    progress: Callable[[str], None] = lambda _: None,
    note: Callable[[str], None] = lambda _: None,
    scratch: Path | None = None,
) -> Finished:
    # Loading holds every input twice, so those that would take half the memory wait on disk.
    with spilling(scratch, available_memory() // (4 * len(job.views))):
        views = load_job(job, progress, sources)
    # Read now, so that a bad file stops the run before its long steps.
    known = load_known(sources, views.ids, job.match_ids)
    for text in (*views.notes, *known.notes):
        note(text)
    finished = Finished(*run_job(views, job, progress), known)
    for message in finished.late_warnings:
        warnings.warn(message, stacklevel=3)
    return finished


def _job(views: Any, options: dict[str, Any]) -> FusionJob:
    """The config's own checks apply, with a name in place of each thing that no config can hold."""
    entries, sources = [], []
    for number, (name, view) in enumerate(named_inputs(views), 1):
        entry = dict(view) if isinstance(view, Mapping) else {"file": view}
        if entry.get("file") is None:
            raise InputError(f"the view {name or number} has no data")
        sources.append(as_source(entry["file"], name or f"view{number}"))
        entries.append(entry | {"file": str(sources[-1])} | ({"name": name} if name else {}))
    function = options["method"] if callable(options.get("method")) else None
    options = options | {key: key for key in FILE_KEYS if options.get(key) is not None}
    entry = plain(options | {"views": entries} | ({"method": "own:function"} if function else {}))
    job = FusionJob.from_entry(entry)
    filled = (replace(own, file=file) for own, file in zip(job.views, sources, strict=True))
    return replace(job, views=tuple(filled), method=function or job.method)
