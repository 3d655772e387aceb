"""A folder of images: each descriptor gives a view, and subfolders give labels."""

import itertools
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from metricfuse._core import limits
from metricfuse._core.errors import InputError
from metricfuse._core.messages import counted
from metricfuse._core.parallel import thread_map
from metricfuse.data.ids import examples, file_name_forms, hash_order, shown, tidy
from metricfuse.distances.pairwise import pairwise_distances
from metricfuse.features.registry import DEFAULT_DESCRIPTORS, DESCRIPTORS, MATCHERS, Descriptor
from metricfuse.io.formats.folders import files_in
from metricfuse.io.formats.image_files import count_pages, image_endings, is_image, read_image
from metricfuse.io.reading.table import Columns, Request, Table

_MAX_FEATURES = 1764  # of HOG
_MAX_WORDS, _WORDS_PER_IMAGE = 8192, 32
_MAX_LISTED = 100
_UNDECODED = re.compile(r"\.(hei[cf]|avif|jxl|svg|dcm|cr[23]|nef|arw|dng|czi|nd2|lif)", re.I)


class _GreyImages(Sequence[np.ndarray]):
    """Decoded on demand, so that a folder never has to fit in memory."""

    def __init__(self, paths: list[Path], count: Callable[[], None]) -> None:
        self._paths, self._count = paths, count

    def __len__(self) -> int:
        return len(self._paths)

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return _GreyImages(self._paths[position], self._count)
        self._count()
        return read_image(self._paths[position])


def holds(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in image_endings()


def read_views(request: Request) -> list[Table]:
    asked = [request.key] if request.key else request.descriptors
    names, known = list(dict.fromkeys(asked or DEFAULT_DESCRIPTORS)), DESCRIPTORS
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"unknown descriptor {unknown[0]!r}: use {', '.join(known)}")
    pairwise = [name for name in names if known[name].compared_by]
    if pairwise and request.is_query:
        placing = [name for name in known if not known[name].compared_by]
        raise InputError(
            f"{pairwise[0]} compares only the images of one folder, so it cannot place new "
            f"ones; use {', '.join(placing)}"
        )
    files, notes = _listed(request.path)
    limits.check_values(len(files) * (len(names) * _MAX_FEATURES + len(pairwise) * len(files)))
    try:
        return _tables(files, names, notes, request)
    except InputError:
        # Only now is each file decoded once more, to name all the bad ones together.
        faults = dict(zip(files, thread_map(_fault, files.values()), strict=True))
        if not (bad := sorted(sample for sample in faults if faults[sample])):
            raise
    problem = (
        f"{counted(len(bad), 'file')} of {len(files):,} cannot be read: "
        f"{examples(bad, _MAX_LISTED)} ({shown(bad[0])}: {faults[bad[0]]})"
    )
    if not request.skip_unreadable or len(bad) == len(files):
        raise InputError(f"{problem}; --skip-unreadable leaves such files out")
    warnings.warn(f"in {request.path.name}, {problem}; they were left out", stacklevel=2)
    return _tables({s: path for s, path in files.items() if not faults[s]}, names, notes, request)


def _fault(path: Path) -> str | None:
    try:
        read_image(path)
    except InputError as error:
        return str(error)
    return None


def _tables(
    files: dict[str, Path], names: list[str], notes: tuple[str, ...], request: Request
) -> list[Table]:
    ids, paths, decoded = list(files), list(files.values()), itertools.count(1)
    if stacks := [sample for sample, path in files.items() if count_pages(path) > 1]:
        notes += (f"Stacks ({len(stacks):,}) are the mean of their pages: {examples(stacks)}.",)
    images = _GreyImages(paths, lambda: request.progress(next(decoded) / len(ids) / len(names)))
    aliases = {str(number): form for number, form in enumerate(file_name_forms(ids)[1:])}
    tables = []
    for name in names:
        try:
            matrix = _described(images, DESCRIPTORS[name])
        except InputError as error:
            named = re.sub(r"\bimage (\d+)", lambda at: shown(ids[int(at[1])]), str(error), count=1)
            raise InputError(named) from None
        table = Table(matrix, ids, None, name, notes, "features", oriented=True, images=paths)
        kind = "distance" if DESCRIPTORS[name].compared_by else table.kind
        tables.append(replace(table, kind=kind, aliases=aliases))
    return tables


def _described(images: _GreyImages, descriptor: Descriptor) -> np.ndarray:
    settings = dict(descriptor.in_folder)
    if descriptor.words and descriptor.words.get("keypoints"):
        # A small folder has too few keypoints for the full vocabulary.
        settings["n_words"] = min(_MAX_WORDS, _WORDS_PER_IMAGE * len(images))
    rows = resolve_name(descriptor.function)(images, **settings)
    if descriptor.compared_by in MATCHERS:
        return resolve_name(MATCHERS[descriptor.compared_by])(rows)
    return (
        pairwise_distances(rows, metric=descriptor.compared_by) if descriptor.compared_by else rows
    )


def read_columns(request: Request, ids: Sequence[str]) -> Columns:
    own = list(_listed(request.path)[0])
    labels = [sample.rpartition("/")[0] for sample in own]
    if not any(labels):
        raise InputError("a folder gives labels by its subfolders, and it has none with images")
    return Columns(own, {"subfolder": labels}, ("Subfolders were read as labels.",))


def _listed(folder: Path) -> tuple[dict[str, Path], tuple[str, ...]]:
    """The images in the hash order of their IDs, which are their paths within the folder."""
    if not folder.is_dir():
        return {tidy(folder.name): folder}, ()
    files = {tidy(path.relative_to(folder).as_posix()): path for path in files_in(folder)}
    ids = [sample for sample, path in files.items() if is_image(path)]
    others = sorted(files.keys() - set(ids))
    if undecoded := [name for name in others if _UNDECODED.fullmatch(files[name].suffix)]:
        message = (
            f"images such as {examples(undecoded)} cannot be decoded; save them as PNG or TIFF"
        )
        if not ids:
            raise InputError(message)
        warnings.warn(f"in {folder.name}, {len(undecoded):,} {message}", stacklevel=2)
    if not ids:
        advice = (
            "save a Zarr store as .h5ad or .npy" if folder.suffix == ".zarr" else "name its files"
        )
        raise InputError(f"the folder holds no images, but {examples(others)}; {advice}")
    limits.check_shape(len(ids))
    notes = (f"Other files ({len(others):,}) were left out: {examples(others)}.",) * bool(others)
    return {ids[place]: files[ids[place]] for place in hash_order(ids)}, notes
