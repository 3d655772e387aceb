"""Read users' files as views and labels."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from metricfuse._core import limits
from metricfuse._core.arrays import as_matrix
from metricfuse._core.errors import InputError, naming
from metricfuse.data.ids import checked_ids, numbered
from metricfuse.data.view import KINDS, Kind, View
from metricfuse.evaluation.label_scores import KnownClasses
from metricfuse.io.formats import in_memory
from metricfuse.io.formats.images import spelt_like
from metricfuse.io.reading import neighbors, square
from metricfuse.io.reading import sources as files
from metricfuse.io.reading.labels import matched_labels
from metricfuse.io.reading.numeric_table import numeric_table
from metricfuse.io.reading.orientation import with_samples_in_rows
from metricfuse.io.reading.sources import InMemory
from metricfuse.io.reading.table import Grid, Request, Table

_LONGEST_NAME = 60


class _Found(NamedTuple):
    name: str
    source: str
    table: Table
    is_query: bool
    input: int
    key: str | None


def read_views(
    sources: Sequence[str | InMemory],
    *,
    kinds: Sequence[str | None] | None = None,
    samples_in: Sequence[str | None] | None = None,
    descriptors: Sequence[str] | None = None,
    against: Sequence[Sequence[str] | None] | None = None,
    names: Sequence[str | None] | None = None,
) -> list[View]:
    """The views in some files and folders, in order. One source can hold several.

    Parameters
    ----------
    sources : list of str
        Each a path, PATH:KEY for one sheet, array, layer or descriptor, or data in memory.
    kinds : one of "features", "distance", "similarity", "neighbors" or None for each source
        None recognises the kind from the contents.
    samples_in : one of "rows", "columns" or None for each source
        None means rows, unless the views fit together only the other way.
    descriptors : list of str, optional
        The descriptors of image folders. Each gives a view.
    against : a list of IDs or None for each source
        The fitted samples, for a source that compares new samples with them.
    names : a name or None for each source
        None names a view after its file.
    """
    options = zip(
        sources,
        _for_each(sources, kinds, "kind", KINDS),
        _for_each(sources, samples_in, "samples_in", ("rows", "columns")),
        _for_each(sources, against, "against", None),
        strict=True,
    )
    found = []
    for number, (source, kind, side, fitted) in enumerate(options):
        text, as_lists = str(source), kind == "neighbors"
        with files.reading(text):
            if isinstance(source, InMemory):
                stem, key, is_folder = source.name, None, False
                parts = in_memory.read_views(source.data, as_lists)
            else:
                path, key = parsed = files.parse_source(text)
                stem, is_folder = parsed.stem, path.is_dir()
                request = Request(path, key, descriptors, as_lists, fitted is not None)
                parts = files.format_of(path).read_views(request)
        has_key = len(parts) > 1 or key is not None or is_folder
        for part in parts:
            own_key = (part.key or key) if has_key else None
            origin = f"{text.removesuffix(f':{key}')}:{own_key}" if has_key else text
            with files.reading(origin):
                table = _interpreted(part, kind, side, fitted)
            name = f"{stem}_{own_key}" if has_key else stem
            if names and (given := names[number]):
                name = f"{given}_{own_key}" if len(parts) > 1 else given
            is_query = fitted is not None and table.kind != "features"
            found.append(_Found(name, origin, table, is_query, number, own_key))

    tables = with_samples_in_rows(_with_matching_image_names([item.table for item in found]))
    unique = _unique_names([item.name for item in found])
    views = []
    for item, name, table in zip(found, unique, tables, strict=True):
        with files.reading(item.source):
            views.append(_view(item._replace(name=name, table=table)))
    return views


def read_labels(
    source: str | InMemory, ids: Sequence[str]
) -> tuple[list[str | None], tuple[str, ...]]:
    """The label of each of `ids`, None where it has none, and notes on what was assumed."""
    with files.reading(str(source)):
        if isinstance(source, InMemory):
            return matched_labels(in_memory.read_labels(source.data), ids)
        path, key = files.parse_source(str(source))
        return matched_labels(files.format_of(path).read_labels(Request(path, key), ids), ids)


def load_labels(source: str | InMemory, ids: Sequence[str]) -> KnownClasses:
    labels, notes = read_labels(source, ids)
    with naming(source):
        return KnownClasses.of(labels, tuple(f"Labels: {note}" for note in notes))


def _for_each(
    sources: Sequence[Any], values: Sequence[Any] | None, name: str, allowed: Sequence[str] | None
) -> Sequence[Any]:
    if isinstance(sources, str) or not sources:
        raise InputError("give a list of at least one file or folder")
    if values is None:
        return [None] * len(sources)
    if isinstance(values, str) or len(values) != len(sources):
        raise InputError(f"{name} needs one value for each of the {len(sources)} sources")
    for value in values:
        if allowed and value not in (None, *allowed):
            raise InputError(f"{name} must be one of {', '.join(allowed)}, got {value!r}")
    return values


def _interpreted(
    part: Grid | Table, kind: Kind | None, side: str | None, fitted: Sequence[str] | None
) -> Table:
    """A table whose kind is settled. Only one of features may still need transposing."""
    if isinstance(part, Grid):
        if kind == "neighbors" or (kind is None and neighbors.holds_lists(part)):
            return neighbors.lists_in_grid(part, fitted)
        part = numeric_table(part)
    table = part
    if table.images is not None and kind not in (None, table.kind):
        raise InputError(f"the kind of {table.key} is {table.kind}, not {kind}")
    if side == "columns" and not table.oriented:
        table = table.transposed("as asked")
    elif side == "rows":
        table = replace(table, oriented=True)

    kind = kind or table.kind
    if kind is None and fitted is not None:
        raise InputError("give its kind, which a table of new against fitted samples cannot show")
    if kind is None:
        kind = square.recognised_kind(table)
        kind = kind or ("neighbors" if neighbors.holds_positions(table) else "features")
        if kind != "features":
            table = table.noting(f"Its kind was recognised as {kind}.")

    if kind == "features":
        if table.short_line is not None:
            raise InputError(
                f"line {table.short_line} has fewer cells than the others; remove it if it is a "
                "remark, and check that the file is complete"
            )
        return replace(table, kind=kind)
    if kind == "neighbors":
        return neighbors.lists_in_matrix(table, fitted)
    if kind == "distance" and sparse.issparse(table.matrix):
        if fitted is not None:
            raise InputError("a sparse matrix leaves distances unknown; give neighbour lists")
        return neighbors.lists_in_graph(table)
    if fitted is None:
        return replace(square.square_table(table, kind), kind=kind, oriented=True)
    return replace(square.query_table(table, kind, fitted), kind=kind, oriented=True)


def _with_matching_image_names(tables: list[Table]) -> list[Table]:
    others = {name for table in tables if not table.images for name in table.row_names or ()}
    return [
        replace(table, row_names=spelt_like(table.row_names, others))
        if others and table.images and table.row_names
        else table
        for table in tables
    ]


def _view(found: _Found) -> View:
    kind = found.table.kind or "features"
    table = found.table.with_categories() if kind == "features" else found.table.without_texts()
    if not table.matrix.shape[1]:
        raise InputError("the table has no column of numbers or categories")
    n, width = table.matrix.shape
    limits.check_shape(n, width)
    ids = checked_ids(table.row_names) if table.row_names else numbered(n)
    matrix = table.matrix if kind == "neighbors" else as_matrix(table.matrix)
    if sparse.issparse(matrix):
        matrix = matrix.astype(np.float64, copy=False)
        matrix.sum_duplicates()
    notes = table.notes
    if not table.row_names:
        notes += ("There are no IDs, so samples are identified by position.",)
    return View(
        name=found.name,
        source=found.source,
        kind=kind,
        ids=ids,
        has_ids=bool(table.row_names),
        matrix=matrix,
        columns=table.column_names if kind == "features" or found.is_query else None,
        levels=table.levels,
        input=found.input,
        key=found.key,
        notes=notes,
        images=table.images,
        is_query=found.is_query,
        descriptor=table.key if table.images else None,
    )


def _unique_names(names: list[str]) -> list[str]:
    """Names that are safe in a table, a page or a path, and differ in more than case."""
    unique: dict[str, str] = {}
    for name in names:
        base = re.sub(r"[^\w.-]+", "_", name).strip("_.-")[:_LONGEST_NAME] or "view"
        name, number = base, 1
        while name.casefold() in unique:
            number += 1
            name = f"{base}_{number}"
        unique[name.casefold()] = name
    return list(unique.values())
