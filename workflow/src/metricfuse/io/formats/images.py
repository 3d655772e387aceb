"""A folder of images: each descriptor gives a view, and subfolders give labels."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from pkgutil import resolve_name
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from metricfuse._core import limits
from metricfuse._core.errors import InputError
from metricfuse.data.ids import examples, hash_order, shown, tidy
from metricfuse.distances.pairwise import pairwise_distances
from metricfuse.features.registry import DEFAULT_DESCRIPTORS, DESCRIPTORS, MATCHERS, Descriptor
from metricfuse.io.reading.table import Labels, Request, Table

EXTENSIONS = frozenset(
    {".bmp", ".gif", ".jpeg", ".jpg", ".pbm", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
)

# No descriptor uses finer detail, and a camera's full size would make each one slow.
_LONGEST_SIDE = 640
_SHORTEST_SIDE = 16
_MAX_FEATURES = 1764  # of HOG
_MAX_WORDS, _WORDS_PER_IMAGE = 8192, 32


class _GreyImages(Sequence[np.ndarray]):
    """Decoded on demand, so that a folder never has to fit in memory."""

    def __init__(self, paths: list[Path]) -> None:
        self._paths = paths

    def __len__(self) -> int:
        return len(self._paths)

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return _GreyImages(self._paths[position])
        path = self._paths[position]
        try:
            with Image.open(path) as picture:
                picture.draft("L", (_LONGEST_SIDE, _LONGEST_SIDE))
                return _grey(ImageOps.exif_transpose(picture))
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            raise InputError(f"it is not a readable image: {error}") from None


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
    paths, ids, notes = _listed(request.path)
    limits.check_values(len(ids) * (len(names) * _MAX_FEATURES + len(pairwise) * len(ids)))
    tables = []
    for name in names:
        try:
            matrix = _described(_GreyImages(paths), known[name])
        except InputError as error:
            named = re.sub(r"\bimage (\d+)", lambda at: shown(ids[int(at[1])]), str(error), count=1)
            raise InputError(named) from None
        table = Table(matrix, ids, None, name, notes, "features", oriented=True, images=paths)
        tables.append(replace(table, kind="distance") if name in pairwise else table)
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


def read_labels(request: Request, wanted: Sequence[str]) -> Labels:
    _, ids, _ = _listed(request.path)
    labels = [sample.rpartition("/")[0] for sample in ids]
    if not any(labels):
        raise InputError("a folder gives labels by its subfolders, and it has none with images")
    return Labels(spelt_like(ids, set(wanted)), labels, ("Subfolders were read as labels.",))


def spelt_like(ids: list[str], others: set[str]) -> list[str]:
    """Tables name images with or without subfolder and extension; take the form that fits."""
    paths = [PurePosixPath(sample) for sample in ids]
    forms = [
        ids,
        [path.name for path in paths],
        [path.stem for path in paths],
        [str(path.with_suffix("")) for path in paths],
    ]
    distinct = [form for form in forms if len(set(form)) == len(form)]
    return max(distinct, key=lambda form: len(others.intersection(form)), default=ids)


def _listed(folder: Path) -> tuple[list[Path], list[str], tuple[str, ...]]:
    """The images in the hash order of their IDs, which are their paths within the folder."""
    images: list[Path] = []
    others: list[Path] = []
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        if path.is_file() and not any(
            part.startswith((".", "__MACOSX")) for part in relative.parts
        ):
            (images if path.suffix.lower() in EXTENSIONS else others).append(relative)
    if not images:
        raise InputError(f"the folder holds no images ({', '.join(sorted(EXTENSIONS))})")
    limits.check_shape(len(images))
    ids = [tidy(path.as_posix()) for path in images]
    order = hash_order(ids)
    skipped = [path.as_posix() for path in others]
    notes = (f"Other files ({len(skipped):,}) were left out: {examples(skipped)}.",)
    return [folder / images[i] for i in order], [ids[i] for i in order], notes if others else ()


def _grey(picture: Image.Image) -> np.ndarray:
    if picture.mode.startswith(("I", "F")):
        # Converting would clip a microscope's 16 bits to white.
        values = np.nan_to_num(np.asarray(picture, dtype=np.float64))
        values -= min(values.min(), 0)
        picture = Image.fromarray((255 * values / (values.max() or 1)).round().astype(np.uint8))
    elif picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(white, picture.convert("RGBA"))
    picture = picture.convert("L")
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    if min(picture.size) < _SHORTEST_SIDE:
        width, height = (max(side, _SHORTEST_SIDE) for side in picture.size)
        picture = picture.resize((width, height))
    return np.array(picture)
