"""Recognise, align and mend a matrix of distances or similarities."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from metricfuse._core import limits
from metricfuse._core.arrays import refuse_entries, refuse_non_finite
from metricfuse._core.errors import InputError
from metricfuse.data.ids import (
    checked_ids,
    examples,
    loose,
    near_misses,
    numbered,
    refuse_near_misses,
)
from metricfuse.data.view import Kind
from metricfuse.io.reading.table import Table

# Faults smaller than this share of the largest entry are taken for rounding.
_ROUNDING = 1e-6
_CORNER = 300
_TRIANGLE_TEST_SAMPLES = 40


def recognised_kind(table: Table) -> Kind | None:
    """What a table holds if it compares its samples with each other, and None if it does not."""
    n, width = table.matrix.shape
    if n < 2 or abs(n - width) > 1:
        return None
    is_named = _names_match(table)
    if not is_named and (n != width or _names_differ(table)):
        return None
    table = _aligned(table) if is_named else table
    corner = table.matrix[:_CORNER, :_CORNER]
    corner = corner.toarray() if sparse.issparse(corner) else corner
    corner = _mirrored(corner)[0]
    if not is_named and (n < 3 or not np.allclose(corner, corner.T, rtol=1e-3, equal_nan=True)):
        return None
    corner = np.nan_to_num(corner, posinf=0, neginf=0)
    if _diagonal_dominates(corner):
        return "similarity"
    # A graph also has a zero diagonal, but so are most of its other entries.
    if _diagonal_is_zero(corner) and 2 * np.count_nonzero(corner) >= corner.size - len(corner):
        return "distance"
    raise InputError(
        "it compares samples with each other, but its diagonal does not show how; "
        "give its kind: distance, similarity or features"
    )


def square_table(table: Table, kind: Kind) -> Table:
    """A complete, symmetric matrix whose columns are in the order of its rows."""
    table = _aligned(table)
    ids = table.row_names or numbered(table.matrix.shape[0])
    matrix, notes = _mirrored(_dense(table))
    if np.isnan(matrix.diagonal()).all():
        np.fill_diagonal(matrix, 0 if kind == "distance" else np.fmax.reduce(matrix, axis=None))
        notes += ("The empty diagonal was filled in.",)
    refuse_non_finite(matrix, ids, ids)
    notes += _check_diagonal(matrix, kind) + _settle_negatives(matrix, kind, ids, ids)
    if (gap := np.abs(matrix - matrix.T).max()) > 0:
        if gap > _ROUNDING * matrix.max():
            notes += (f"The two directions differ by up to {gap:.3g}; their mean was used.",)
        matrix = (matrix + matrix.T) / 2
    if kind == "distance":
        np.fill_diagonal(matrix, 0)
    return replace(table.noting(*notes), matrix=matrix)


def query_table(table: Table, kind: Kind, fitted: Sequence[str]) -> Table:
    """A matrix from new samples to fitted ones, with its columns in the order of `fitted`."""
    known = set(fitted)
    fits_rows = known <= set(table.row_names or ())
    if fits_rows and not table.oriented and not known <= set(table.column_names or ()):
        table = table.transposed("as the rows name the fitted samples")
    if table.column_names is None and known != set(numbered(table.matrix.shape[1])):
        raise InputError(
            f"it needs a header with the IDs of the {len(fitted):,} fitted samples, "
            f"such as {examples(fitted)}"
        )
    columns = checked_ids(table.column_names or numbered(len(fitted)))
    refuse_near_misses(columns, fitted, "its header", "the fitted run")
    places = {sample: place for place, sample in enumerate(columns)}
    if missing := [sample for sample in fitted if sample not in places]:
        raise InputError(
            f"it needs a column for each fitted sample, and lacks {len(missing):,}: "
            f"{examples(missing)}"
        )
    matrix = _dense(table)[:, [places[sample] for sample in fitted]]
    ids = table.row_names or numbered(len(matrix))
    refuse_non_finite(matrix, ids, fitted)
    notes = _settle_negatives(matrix, kind, ids, fitted)
    if extra := [sample for sample in columns if sample not in known]:
        notes += (f"Columns of samples that were not fitted were left out: {examples(extra)}.",)
    return replace(table.noting(*notes), matrix=matrix, column_names=list(fitted))


def _dense(table: Table) -> np.ndarray:
    """A float64 copy."""
    limits.check_values(table.matrix.shape[0] * table.matrix.shape[1])
    if sparse.issparse(table.matrix):
        return table.matrix.toarray().astype(np.float64, copy=False)
    return np.array(table.matrix, dtype=np.float64, order="C")


def _names_match(table: Table) -> bool:
    """Whether most rows and columns name the same samples, beyond both counting 0, 1, 2, ..."""
    if table.row_names is None or table.column_names is None:
        return False
    if table.column_names == [str(place) for place in range(len(table.column_names))]:
        return False
    shared = set(map(loose, table.row_names)) & set(map(loose, table.column_names))
    return 2 * len(shared) >= len(table.row_names)


def _names_differ(table: Table) -> bool:
    return bool(table.row_names and table.column_names) and not _has_stock_columns(table)


def _has_stock_columns(table: Table) -> bool:
    """Whether the columns carry the names that pandas or R gives to unnamed ones."""
    n = table.matrix.shape[1]
    stock = ([str(i) for i in range(n)], [f"V{i + 1}" for i in range(n)])
    return table.column_names in stock


def _aligned(table: Table) -> Table:
    n, width = table.matrix.shape
    rows, columns = table.row_names, table.column_names
    if rows and columns and _has_stock_columns(table) and set(rows) != set(columns):
        columns = None
    if rows is None or columns is None:
        if n != width:
            raise InputError(f"distances and similarities need a square table, not {n} x {width}")
        names = rows or columns
        names = checked_ids(names) if names else None
        return replace(table, row_names=names, column_names=names)

    rows, columns = checked_ids(rows), checked_ids(columns)
    # Within one file, both spellings can only mean the same sample.
    if respelt := dict(near_misses(columns, rows)):
        table = table.noting(f"Columns such as {examples(respelt)} were matched to their rows.")
        columns = [respelt.get(sample, sample) for sample in columns]
    if set(rows) != set(columns) or n != width:
        raise InputError(
            f"its {n:,} rows and {width:,} columns must name the same samples; only the rows "
            f"have {examples(sorted(set(rows) - set(columns)))}, and only the columns have "
            f"{examples(sorted(set(columns) - set(rows)))}"
        )
    if rows != columns:
        places = {sample: place for place, sample in enumerate(columns)}
        table = replace(
            table.noting("The columns were put in the order of the rows."),
            matrix=table.matrix[:, [places[sample] for sample in rows]],
        )
    return replace(table, row_names=rows, column_names=rows)


def _mirrored(matrix: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """Fill each gap from its mirror image. Zeros are gaps if they fill exactly one triangle."""
    gaps = np.isnan(matrix)
    given = ~gaps & (matrix != 0)
    has_lower, has_upper = np.tril(given, -1).any(), np.triu(given, 1).any()
    if has_lower != has_upper:
        lower = np.tri(len(matrix), k=-1, dtype=bool)
        gaps = lower.T if has_lower else lower
    elif not (gaps & ~gaps.T).any():
        return matrix, ()
    note = "Entries were given in one direction only, as in a triangle, and were mirrored."
    return np.where(gaps, matrix.T, matrix), (note,)


def _diagonal_dominates(matrix: np.ndarray) -> bool:
    return bool(np.mean(matrix.diagonal() > matrix.mean(axis=1)) > 0.5)


def _diagonal_is_zero(matrix: np.ndarray) -> bool:
    # Distances computed from dot products keep the root of the rounding error there.
    return bool(np.abs(matrix.diagonal()).max() <= _ROUNDING**0.5 * np.abs(matrix).max())


def _check_diagonal(matrix: np.ndarray, kind: Kind) -> tuple[str, ...]:
    if not matrix.any():
        raise InputError("all its entries are zero")
    if kind == "distance":
        if _diagonal_dominates(matrix):
            raise InputError(
                "its diagonal is larger than its other entries, so it holds similarities, "
                "not distances; give its kind as similarity"
            )
        return () if _diagonal_is_zero(matrix) else ("The diagonal was set to zero.",)
    if not _diagonal_is_zero(matrix):
        return ()
    if _obeys_triangle_inequality(matrix[:_TRIANGLE_TEST_SAMPLES, :_TRIANGLE_TEST_SAMPLES]):
        raise InputError(
            "its diagonal is zero and its entries behave like distances, not similarities; "
            "give its kind as distance, or put the largest similarity on the diagonal"
        )
    return ("The diagonal is zero; if these are distances, give the kind as distance.",)


def _obeys_triangle_inequality(matrix: np.ndarray) -> bool:
    """Tested on roots, so that squared and cosine distances pass."""
    roots = np.sqrt(np.abs(matrix))
    detours = (roots[:, :, None] + roots[None, :, :]).min(axis=1)
    return 2 * np.count_nonzero(roots) >= roots.size and bool((roots <= detours * 1.001).all())


def _settle_negatives(
    matrix: np.ndarray, kind: Kind, ids: Sequence[str], columns: Sequence[str]
) -> tuple[str, ...]:
    """Set negative entries to zero in place, if they are similarities or rounding errors."""
    rounding = _ROUNDING * np.abs(matrix).max()
    if kind == "distance":
        reason = "a distance cannot be negative"
        refuse_entries(matrix, lambda x: x < -rounding, reason, ids, columns)
    elif matrix.max() <= 0:
        raise InputError("no similarity is above zero; if they are negated distances, negate them")
    count = np.count_nonzero(matrix < -rounding)
    np.maximum(matrix, 0, out=matrix)
    return (f"{count:,} negative similarities were counted as zero.",) if count else ()
