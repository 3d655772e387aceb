"""The output folder: files arrive together at the end, and replace only our own."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from metricfuse._core.errors import InputError
from metricfuse.io.staging import new_stage, remove_abandoned_stages

CONFIG_START = "# Written by `metricfuse fuse`"
# A pattern that the first bytes of each file hold if metricfuse wrote it.
_SIGNATURES = {
    "neighbors.tsv": b"id\trank\tneighbor\tscore\n",
    "clusters.tsv": b"id\tcluster\n",
    "views.tsv": b"view\tweight\t",
    "samples.tsv": rb"^id\t(confidence\tmap_x|(confidence\t)?novel)\t",
    "markers.tsv": b"cluster\tview\tfeature\tdirection\t",
    "covariates.tsv": b"covariate\ttest\tsamples\t",
    "report.html": b'<meta name="generator" content="metricfuse',
    "config.yaml": CONFIG_START.encode(),
    "summary.json": b'"format": "metricfuse-summary"',
    "model.npz": b"format_version.npy",
}
FIGURES = "figures"
_FIGURE = b'<svg id="metricfuse-figure"'
FUSE_FILES = (*_SIGNATURES, FIGURES)
QUERY_FILES = ("neighbors.tsv", "clusters.tsv", "samples.tsv", "report.html")


@contextmanager
def staged(folder: Path, names: Sequence[str], inputs: Iterable[str]) -> Iterator[Path]:
    """Yield a folder to write `names` in. They move to `folder` only if the block succeeds.

    A name that the block does not write is removed, so that two runs never mix.
    """
    _refuse_damage(folder, names, inputs)
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    remove_abandoned_stages(folder)
    # Its first file creates it, so a run that is killed while it computes leaves nothing behind.
    stage = new_stage(folder)
    try:
        if not os.access(folder, os.W_OK):
            raise InputError(f"--out {folder} cannot be written to")
        yield stage
        if FIGURES in names:
            names = [name for name in names if name != FIGURES]
            names += _figures(folder, stage)
        for name in names:
            if (stage / name).exists():
                (stage / name).replace(folder / name)
            else:
                (folder / name).unlink(missing_ok=True)
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        for path in created:
            with suppress(OSError):  # It holds results, or another run has removed it.
                path.rmdir()


def _figures(folder: Path, stage: Path) -> list[str]:
    """The new figures and our old ones. A user's own may lie among them."""
    new = [f"{FIGURES}/{file.name}" for file in (stage / FIGURES).glob("*.svg")]
    old = [f"{FIGURES}/{file.name}" for file in (folder / FIGURES).glob("*.svg") if _is_ours(file)]
    _refuse_damage(folder, new, ())
    if new:
        (folder / FIGURES).mkdir(exist_ok=True)
    return sorted({*new, *old})


def _refuse_damage(folder: Path, names: Sequence[str], inputs: Iterable[str]) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out {folder} is a file; name a folder")
    # An input may be FILE:KEY.
    read = {os.path.realpath(x) for file in inputs for x in (file, file.rpartition(":")[0]) if x}
    for path in (folder / name for name in names):
        if os.path.realpath(path) in read:
            raise InputError(f"the results would replace the input {path}; choose another --out")
        if path.exists() and not (path.is_dir() if path.name == FIGURES else _is_ours(path)):
            raise InputError(
                f"{path} exists and was not written by metricfuse; move it or choose another --out"
            )


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        found = bool(re.search(_SIGNATURES.get(path.name, _FIGURE), file.read(200)))
    # A table of clusters with that header is common enough, so it counts only beside its sibling.
    return found and (path.name != "clusters.tsv" or _is_ours(path.with_name("neighbors.tsv")))
