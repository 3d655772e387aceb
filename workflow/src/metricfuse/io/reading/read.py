"""Read users' files as views and labels."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from metricfuse._core import limits
from metricfuse._core.arrays import as_matrix
from metricfuse._core.errors import InputError
from metricfuse.data.ids import checked_ids, numbered
from metricfuse.inputs.view import KINDS, InputView, Kind
from metricfuse.io.formats.images import spelt_like
from metricfuse.io.reading import neighbors, square
from metricfuse.io.reading import sources as files
from metricfuse.io.reading.labels import matched_labels
from metricfuse.io.reading.numeric_table import numeric_table
from metricfuse.io.reading.orientation import with_samples_in_rows
from metricfuse.io.reading.table import Grid, Table

_LONGEST_NAME = 60


class _Found(NamedTuple):
    name: str
    source: str
    table: Table
    is_query: bool


def read_views(
    sources: Sequence[str],
    *,
    kinds: Sequence[str | None] | None = None,
    samples_in: Sequence[str | None] | None = None,
    descriptors: Sequence[str] | None = None,
    against: Sequence[Sequence[str] | None] | None = None,
) -> list[InputView]:
    """The views in some files and folders, in order. One source can hold several.

    Parameters
    ----------
    sources : list of str
        Each a path, or PATH:KEY for one sheet, array, layer or descriptor.
    kinds : one of "features", "distance", "similarity", "neighbors" or None for each source
        None recognises the kind from the contents.
    samples_in : one of "rows", "columns" or None for each source
        None means rows, unless the views fit together only the other way.
    descriptors : list of str, optional
        The descriptors of image folders. Each gives a view.
    against : a list of IDs or None for each source
        The fitted samples, for a source that compares new samples with them.
    """
    options = zip(
        map(str, sources),
        _for_each(sources, kinds, "kind", KINDS),
        _for_each(sources, samples_in, "samples_in", ("rows", "columns")),
        _for_each(sources, against, "against", None),
        strict=True,
    )
    found = []
    for text, kind, side, fitted in options:
        with files.reading(text):
            source = files.parse_source(text)
            parts = files.contents(
                source, descriptors, as_lists=kind == "neighbors", is_query=fitted is not None
            )
        for part in parts:
            has_key = len(parts) > 1 or source.key is not None or source.path.is_dir()
            origin = text
            if has_key and part.key is not None:
                origin = f"{text.removesuffix(f':{source.key}')}:{part.key}"
            with files.reading(origin):
                table = _interpreted(part, kind, side, fitted)
            name = f"{source.stem}_{part.key or source.key}" if has_key else source.stem
            is_query = fitted is not None and table.kind != "features"
            found.append(_Found(name, origin, table, is_query))

    tables = with_samples_in_rows(_with_matching_image_names([item.table for item in found]))
    names = _unique_names([item.name for item in found])
    views = []
    for item, name, table in zip(found, names, tables, strict=True):
        with files.reading(item.source):
            views.append(_view(item._replace(name=name, table=table)))
    return views


def read_labels(source: str, ids: Sequence[str]) -> tuple[list[str | None], tuple[str, ...]]:
    """The label of each of `ids`, None where it has none, and notes on what was assumed."""
    with files.reading(str(source)):
        return matched_labels(files.labels(files.parse_source(str(source)), ids), ids)


def _for_each(
    sources: Sequence[str], values: Sequence[Any] | None, name: str, allowed: Sequence[str] | None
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


def _view(found: _Found) -> InputView:
    table = found.table
    kind = table.kind or "features"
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
    return InputView(
        name=found.name,
        source=found.source,
        kind=kind,
        ids=ids,
        has_ids=bool(table.row_names),
        matrix=matrix,
        columns=table.column_names if kind == "features" or found.is_query else ids,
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
