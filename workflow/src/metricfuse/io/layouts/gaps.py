"""Values that stand for a gap: those that the user names, and codes far outside their columns.

A gap becomes NaN. What lies below a limit of detection stays -inf, for the preparation to impute.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from metricfuse._core import limits
from metricfuse._core.arrays import dense, extremes
from metricfuse._core.errors import InputError
from metricfuse.data.ids import examples, numbered
from metricfuse.io.formats.table import Table

NONE = "none"  # among the codes, it turns the search for others off
_USUAL_CODE = re.compile(r"-[1-9]|[789]|-?(9+[5-9]|([1678])\2{2,}|66|77|88|9+\.9+|.*e\+[3-9]\d+)")
_MAX_CODES = 4  # at one end of a column, such as 96 to 99
_MAX_COLUMNS, _MAX_CELLS = 500, 5_000_000  # that are searched
_MIN_VALUES = 8  # in a column, to tell what is far from them
_MAX_LEVELS = 11  # of a rating
_NEARLY_ALL = 0.9
_LARGEST_LOG = 50
_MIN_ASSAY = 20  # columns


class _End(NamedTuple):
    """A value at one end of a column."""

    value: float
    cells: int
    distance: float  # from the other values, in lengths of their range
    is_far: bool


def with_gaps(table: Table, missing: Sequence[str], is_query: bool = False) -> Table:
    """`missing` holds CODE, FEATURE=CODE and NONE. The table keeps them, with those found."""
    codes = tuple(dict.fromkeys((*table.missing, *missing)))
    table = _blanked(table, codes, "")
    if NONE not in codes and not sparse.issparse(table.matrix):
        found = tuple(_far_codes(table))
        why = f" They lie far outside their columns; --missing {NONE} keeps them as values."
        table, codes = _blanked(table, found, why), codes + found
    # An infinity where none was fitted is more likely a fault, which the preparation names.
    if NONE not in codes and not is_query and extremes(table.matrix)[1] == np.inf:
        table, codes = _blanked(table, ["inf"], ""), (*codes, "inf")
    return replace(table, missing=codes)


def _names(table: Table) -> list[str]:
    return table.column_names or numbered(table.matrix.shape[1])


def _blanked(table: Table, codes: Sequence[str], why: str) -> Table:
    matrix, features, counts = table.matrix, defaultdict(set), Counter[str]()
    for code in codes:
        feature, _, text = code.rpartition("=")
        features[text].add(feature)
    for text, own in features.items():
        try:
            value = float(text)
        except ValueError:
            continue  # A word, which was blanked in the text.
        is_open = np.array(["" in own or name in own for name in _names(table)])
        is_open[list(table.levels)] = False
        if sparse.issparse(matrix) and not value:
            limits.check_values(matrix.shape[0] * matrix.shape[1])
            matrix = dense(matrix)
        if sparse.issparse(matrix):
            is_gap = (matrix.data == value) & is_open[matrix.indices]
            parts = np.where(is_gap, np.nan, matrix.data), matrix.indices, matrix.indptr
            matrix = sparse.csr_array(parts, shape=matrix.shape)
        elif (is_gap := (matrix == value) & is_open).any():
            matrix = np.where(is_gap, np.nan, matrix)  # The user's own array stays as it is.
        counts[text] = int(is_gap.sum())
    if listed := ", ".join(f"{text} ({count:,})" for text, count in counts.items() if count):
        table = table.noting(f"Codes were read as gaps: {listed}.{why}")
    return replace(table, matrix=matrix)


def _far_codes(table: Table) -> Iterator[str]:
    if len(matrix := table.matrix) < _MIN_VALUES or table.descriptor:
        return
    places = np.delete(np.arange(matrix.shape[1]), list(table.levels))
    step = max(len(places) // _MAX_COLUMNS, matrix.size // _MAX_CELLS * (len(places) > 50)) + 1
    seen = matrix.take(places[::step], axis=1)
    bounds = Counter(np.r_[np.fmin.reduce(seen), np.fmax.reduce(seen)].tolist())
    if not any(
        count > 1 + bool(x) or _is_usual(x) for x, count in bounds.items() if np.isfinite(x)
    ):
        return
    ends = defaultdict(list)
    for column in np.ascontiguousarray(seen.T):
        for end in _ends(column[np.isfinite(column)]):
            ends[end.value].append(end)
    # Where far values are common, as among counts, one of them may be 99 by chance.
    far_cells = Counter({x: sum(e.cells for e in own if e.is_far) for x, own in ends.items()})
    by_chance = sum(count > 0 for x, count in far_cells.items() if x and not _is_usual(x))
    if 0 in ends and _are_zeros_gaps(table, seen, ends[0]):
        yield "0"
    found = [x for x, own in ends.items() if x and _is_code(own, seen, far_cells, by_chance)]
    for value in sorted(found):
        is_apart = _lies_apart(matrix, value, found)
        if is_apart[places].all():
            yield _text(value, matrix)
        else:
            yield from (
                f"{_names(table)[p]}={_text(value, matrix)}" for p in places[is_apart[places]]
            )


def _text(value: float, matrix: np.ndarray) -> str:
    return str(matrix.dtype.type(value)).removesuffix(".0")


def _is_usual(value: float) -> bool:
    return bool(_USUAL_CODE.fullmatch(f"{value:.12g}"))


def _is_large_code(value: float) -> bool:
    return abs(value) > 9 and _is_usual(value)


def _ends(column: np.ndarray) -> Iterator[_End]:
    """At each end, the longest run of usual codes that is far from the rest, or else one value."""
    values, counts = np.unique(column, return_counts=True)
    for sign in (-1, 1):
        own, cells = (sign * values[::sign]).astype(float), counts[::sign]
        while len(own) > 3 and _is_large_code(sign * own[0]):  # Those of the other end.
            own, cells = own[1:], cells[1:]
        for count in range(min(_MAX_CODES, len(own) - 2), 0, -1):
            outer, rest = sign * own[-count:], own[:-count]
            if (count > 1 and not all(map(_is_usual, outer))) or cells[:-count].sum() < _MIN_VALUES:
                continue
            distance = (step := own[-count] - rest[-1]) / (rest[-1] - rest[0])
            is_far = _is_far(outer[0], (sign * rest)[::sign], distance)
            is_far |= step > 5 and cells[-count] > 2 and distance > 0.15  # It recurs.
            if is_far or count == 1:
                for value, n in zip(outer.tolist(), cells[-count:].tolist(), strict=True):
                    yield _End(value, n, distance, is_far)
                break


def _is_far(value: float, rest: np.ndarray, distance: float) -> bool:
    is_whole = bool((rest == rest.round()).all())
    if value < 0 <= rest[0] and _is_usual(value):
        # Among changes of 0, 1 and 2, -1 is one more.
        return value < -6 or (rest[0] > 0 if is_whole else len(rest) > _MAX_LEVELS)
    if is_whole and rest[-1] - rest[0] < len(rest) <= _MAX_LEVELS and value > rest[-1]:
        return value > rest[-1] + 1
    return distance > (0.25 if abs(value) > 900 and _is_usual(value) else 1)


def _is_code(ends: list[_End], seen: np.ndarray, far_cells: Counter[float], by_chance: int) -> bool:
    value, far = ends[0].value, [end for end in ends if end.is_far]
    if not (cells := far_cells[value]):
        return False
    if not _is_usual(value):
        if len(far) < 3:
            return False
        holders = np.count_nonzero((is_own := seen == value).any(axis=0))
        is_everywhere = sum(end.distance > 3 for end in ends) >= max(_NEARLY_ALL * holders, 3)
        return is_everywhere and 2 * is_own.sum() < len(seen) * holders and cells > by_chance
    # A code is commoner than the values next to it, unless those are codes too.
    beside = (
        np.count_nonzero(np.abs(seen - value) <= 1) - far_cells[value - 1] - far_cells[value + 1]
    )
    if cells <= 2 * (beside - cells):
        return False
    if -9 < value < 10:
        n_clear = sum(1 + (end.distance >= 1) for end in far)
        return cells > max(by_chance, 2) and (value < 0 or n_clear > 3)
    is_plain = any(end.distance > 10 for end in far) or value in (-9, -99)
    return cells > max(by_chance, not is_plain) or value < -600


def _lies_apart(matrix: np.ndarray, value: float, codes: list[float]) -> np.ndarray:
    """For each column, whether its other values stay clear of a code: a weight can be 99."""
    is_other = np.isfinite(matrix) & ~np.isin(matrix, codes)
    low = matrix.min(axis=0, where=is_other, initial=np.inf).astype(float)
    high = matrix.max(axis=0, where=is_other, initial=-np.inf).astype(float)
    is_beyond = np.maximum(low - value, value - high) > np.maximum((high - low) / 10, 1)
    return is_beyond | ((value < 0) & (low >= 0) & _is_usual(value) & ((value < -6) | (low > 0)))


def _are_zeros_gaps(table: Table, seen: np.ndarray, ends: list[_End]) -> bool:
    """Zeros of counts and amounts are values: wherever they are common, small values are too."""
    is_zero = seen == 0
    if 2 * np.count_nonzero(is_zero) > seen.size:
        return False
    others, holds = seen[np.isfinite(seen) & ~is_zero], is_zero.any(axis=0)
    needed = max(_NEARLY_ALL * holds.sum(), 2)
    if (others == others.round()).all() or 2 * len(others) < seen.size or others.min() < 0:
        return False
    is_logged = np.quantile(others, 0.01) > 1 and others.max() < _LARGEST_LOG
    if is_logged and seen.shape[1] >= 10:
        return sum(end.distance > 0.5 for end in ends) >= needed
    if sum(end.distance > 1 and 2 * end.cells < len(seen) for end in ends) < needed:
        return False
    if len(ends) < _MIN_ASSAY:
        names = np.array(_names(table))[(table.matrix == 0).any(axis=0)].tolist()
        raise InputError(
            f"its {np.count_nonzero(seen == 0):,} zeros lie far below the other values of their "
            f"columns, such as {examples(names)}; "
            f"give --missing 0 if they stand for gaps, or --missing {NONE} if they were measured"
        )
    return True
