"""Find the labels in a table, and match them to samples."""

import unicodedata
from collections.abc import Sequence

from metricfuse._core.errors import InputError
from metricfuse.data.ids import checked_ids, examples, numbered, refuse_near_misses, tidy
from metricfuse.io.reading.cells import heads_ids, heads_labels, is_missing, is_number, is_text
from metricfuse.io.reading.layout import skipped_lines
from metricfuse.io.reading.numeric_table import refuse_summary_row
from metricfuse.io.reading.table import Grid, Labels, Row

# "none" and "null" are left out: they name real classes, such as no treatment.
_UNLABELLED = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan"})


def labels_in_grid(grid: Grid, column: str | None, ids: Sequence[str]) -> Labels:
    """The column with the heading `column`, or the only one that can hold labels."""
    rows = list(grid.rows())
    if not rows:
        raise InputError("the table is empty")
    known = set(ids)
    # Lines above the first known sample may be titles, with any number of cells.
    first = next((p for p, row in enumerate(rows) if known.intersection(row.cells)), 0)
    width = max(row.reach for row in rows[first:])
    if width == 1:
        return _single_column(rows, len(ids))
    cells = [[tidy(cell) for cell in row.cells] + [""] * (width - len(row.cells)) for row in rows]
    matches = [len(known.intersection(row[place] for row in cells)) for place in range(width)]
    id_place = max(range(width), key=matches.__getitem__)
    start = _first_sample(rows, [row[id_place] for row in cells], known)
    header = cells[start - 1][:width] if start else None
    if header and (reach := rows[start - 1].reach) < width:
        if reach < width - 1 or not header[0] or heads_ids(header[0]):
            long = next(row for row in rows[first:] if row.reach == width)
            raise InputError(
                f"line {long.line} has {width} cells, and the header has {reach}; "
                "quote any label that holds the separator"
            )
        header = ["", *header[:-1]]  # As R writes it.
    if header and heads_ids(header[0]) and matches[0]:
        id_place = 0
    if start == len(rows):
        raise InputError("the table has no data below its header")
    refuse_summary_row(rows[-1].line, cells[-1][id_place])

    body = cells[start:]
    choices = [p for p in range(width) if p != id_place and any(row[p] for row in body)]
    place = _label_column(header, choices, column)
    notes = skipped_lines(rows[: max(start - 1, 0)])
    if header and len(choices) > 1:
        notes += (f"Labels were read from the column {header[place]!r}.",)
    return Labels([row[id_place] for row in body], [row[place] for row in body], notes)


def matched_labels(labels: Labels, ids: Sequence[str]) -> tuple[list[str | None], tuple[str, ...]]:
    notes = labels.notes
    if labels.ids is not None:
        own = checked_ids(labels.ids)
    else:
        own = numbered(len(labels.values))
        if not set(ids) <= set(own) or len(own) != len(ids):
            raise InputError(
                f"its {len(own):,} labels have no IDs, so they fit only as many samples without "
                f"IDs, not these {len(ids):,}: {examples(ids)}; add a column of IDs"
            )
        notes += ("The labels have no IDs, so they were matched by position.",)
    refuse_near_misses(own, ids, "the labels", "the views")
    if set(own).isdisjoint(ids):
        raise InputError(
            f"no ID matches: the labels have {examples(own)}, and the views have {examples(ids)}"
        )
    given = {
        sample: tidy(label)
        for sample, label in zip(own, labels.values, strict=True)
        if label.strip().lower() not in _UNLABELLED
    }
    matched = [given.get(sample) for sample in ids]
    if (unlabelled := matched.count(None)) == len(ids):
        raise InputError("the label of every sample is missing")
    if unlabelled:
        notes += (f"{unlabelled:,} of the {len(ids):,} samples have no label.",)
    if unused := sorted(set(own) - set(ids)):
        notes += (
            f"Labels of samples in no view ({len(unused):,}) are unused: {examples(unused)}.",
        )
    return matched, notes + _spelling_notes({label for label in matched if label})


def _spelling_notes(classes: set[str]) -> tuple[str, ...]:
    seen: dict[str, str] = {}
    for label in sorted(classes):
        plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if (other := seen.setdefault(plain, label)) != label:
            return (f"The labels {other!r} and {label!r} count as different classes.",)
    return ()


def _single_column(rows: list[Row], n_samples: int) -> Labels:
    values = [row.cells[0] for row in rows]
    stands_out = is_text(values[0]) and all(is_number(v) or is_missing(v) for v in values[1:])
    is_one_more = len(values) == n_samples + 1 and values[0] not in values[1:]
    return Labels(None, values[heads_labels(values[0]) or stands_out or is_one_more :])


def _first_sample(rows: list[Row], id_cells: list[str], known: set[str]) -> int:
    """Where the data start. Labels of samples that no view has may stand before known ones."""
    first_known = next((p for p, cell in enumerate(id_cells) if cell in known), len(rows))
    for place, row in enumerate(rows[:first_known]):
        names = row.cells[: row.reach]
        if row.reach > 1 and (heads_ids(id_cells[place]) or heads_labels(names[-1])):
            return place + 1
    if first_known == 0:
        return 0
    # An unknown heading: the first line of the block that runs down to the data.
    top = min(first_known, len(rows) - 1)
    while top and rows[top - 1].line == rows[top].line - 1 and rows[top - 1].reach > 1:
        top -= 1
    return top if top == first_known else top + 1


def _label_column(header: list[str] | None, choices: list[int], column: str | None) -> int:
    names = {header[place]: place for place in choices} if header else {}
    if column is not None:
        if column not in names:
            raise InputError(f"it has no column {column!r}; it has {examples(names, 10)}")
        return names[column]
    if not choices:
        raise InputError("it has no column of labels beside the IDs")
    named = [place for name, place in names.items() if name]
    likely = [place for name, place in names.items() if heads_labels(name)]
    for candidates in (choices, named, likely):
        if len(candidates) == 1:
            return candidates[0]
    raise InputError(
        f"{len(choices)} columns could hold the labels ({examples(names, 10)}); "
        "name one in the header, and choose it with FILE:COLUMN"
    )
