"""`metricfuse.fuse` and `metricfuse.load`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from metricfuse._core.errors import InputError
from metricfuse.api.finishing import Finished
from metricfuse.api.inputs import as_source, given_ids, labels_source, named_inputs, plain
from metricfuse.api.results import Folder, Result
from metricfuse.io.model import load_model
from metricfuse.io.reading.read import load_labels
from metricfuse.model.config import located
from metricfuse.model.job import FusionJob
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
        `weights`, `set`, `metric`, `labels` and `seed`. `labels` may also be a Series or a list,
        and `method` a function.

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
    job = _job(views, {key: value for key, value in options.items() if key != "labels"})
    sources, labels = [source.file for source in job.views], options.get("labels")
    finished = finished_job(job, None if labels is None else labels_source(labels, sources))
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
    labels: Any,
    progress: Callable[[str], None] = lambda _: None,
    note: Callable[[str], None] = lambda _: None,
) -> Finished:
    views = load_job(job, progress, labels)
    # Read now, so that a bad file stops the run before its long steps.
    known = load_labels(labels, views.ids, job.match_ids) if labels else None
    for text in (*views.notes, *(known.notes if known else ())):
        note(text)
    return Finished(*run_job(views, job, progress), known, located(labels) if labels else None)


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
    entry = plain(options | {"views": entries} | ({"method": "own:function"} if function else {}))
    job = FusionJob.from_entry(entry)
    filled = (replace(own, file=file) for own, file in zip(job.views, sources, strict=True))
    return replace(job, views=tuple(filled), method=function or job.method)
