"""Find the header and the columns of numbers in the first rows of a table."""

from dataclasses import dataclass
from itertools import pairwise

from metricfuse._core.errors import InputError
from metricfuse.io.reading.cells import heads_features, heads_ids, is_missing, is_number, is_text
from metricfuse.io.reading.table import Row

# Fewer rising numbers than this could be a sample's values by chance.
_RISING_HEADINGS = 6


class NoNumbersError(InputError):
    """The table holds only text."""


@dataclass(frozen=True)
class Layout:
    header: list[str] | None  # one name a column
    body: list[Row]  # the first rows of data
    width: int
    notes: tuple[str, ...]

    def column(self, place: int) -> list[str]:
        return [row.cells[place] for row in self.body if place < len(row.cells)]

    def holds_text(self, place: int) -> bool:
        return _mostly_text(self.column(place))


def find_layout(head: list[Row]) -> Layout:
    if not head:
        raise NoNumbersError("the table is empty")
    width = max(row.reach for row in head)
    later = head[len(head) // 2 :]
    numeric = [
        place
        for place in range(width)
        if not _mostly_text([row.cells[place] for row in later if place < len(row.cells)])
    ]
    if not any(is_number(cell) for row in later for cell in row.cells):
        start = next((place for place, row in enumerate(head) if _is_wide(row, width)), 0)
        if start + 1 == len(head):
            raise NoNumbersError("the table has no data below its header")
        header = head[start].cells[:width]
        header = [""] * (width - len(header)) + header
        return Layout(header, head[start + 1 :], width, skipped_lines(head[:start]))

    start = _first_line_of_table(head, width, numeric)
    notes = skipped_lines(head[:start])
    first, *body = head[start:]
    if not body or not _is_header(first, body, numeric):
        return Layout(None, head[start:], width, (*notes, "No header was found."))
    if _names_columns(body[0], width, numeric):
        raise InputError(
            f"lines {first.line} and {body[0].line} both hold text where numbers belong; keep "
            "one header row, without a row of units or groups"
        )
    header = first.cells[: first.reach]
    if _is_one_short(first, body) and header[0] and not heads_ids(header[0]):
        header = ["", *header]
        notes += ("The header is one cell short, as R writes it, so the first column holds IDs.",)
    return Layout(header, body, len(header), notes)


def skipped_lines(rows: list[Row]) -> tuple[str, ...]:
    if not rows:
        return ()
    lines = f"Lines {rows[0].line} to {rows[-1].line} were" if rows[1:] else "The title line was"
    return (f"{lines} skipped, above the table.",)


def _mostly_text(cells: list[str]) -> bool:
    return sum(map(is_text, cells)) > sum(map(is_number, cells))


def _is_wide(row: Row, width: int) -> bool:
    """Titles and details of an export fill only the first cell or two."""
    return 2 * (sum(map(bool, row.cells[1:])) + 1) > width


def _names_columns(row: Row, width: int, numeric: list[int]) -> bool:
    cells = [row.cells[place] for place in numeric if place < len(row.cells)]
    return _is_wide(row, width) and _mostly_text(cells)


def _first_line_of_table(head: list[Row], width: int, numeric: list[int]) -> int:
    start = next((place for place, row in enumerate(head) if _is_wide(row, width)), 0)
    # Text that a blank line parts from a header below it is a title, however wide.
    for place, (above, row) in enumerate(pairwise(head[start:]), start + 1):
        if not _names_columns(row, width, numeric):
            if _is_wide(row, width):
                break
        elif row.line > above.line + 1 or not _is_wide(above, width) or above.reach < row.reach - 1:
            start = place
    if start + 1 < len(head) and _is_header(head[start], head[start + 1 :], numeric):
        return start
    # With no header, short rows of numbers are data: the top of a triangle, or rows with gaps.
    return next((p for p, row in enumerate(head[:start]) if any(map(is_number, row.cells))), start)


def _is_one_short(first: Row, body: list[Row]) -> bool:
    longer = sum(len(row.cells) > first.reach for row in body)
    return max(row.reach for row in body) == first.reach + 1 and 2 * longer > len(body)


def _is_header(first: Row, body: list[Row], numeric: list[int]) -> bool:
    cells = first.cells[: first.reach]
    corner, names = cells[0], cells[1:]
    if _mostly_text([cells[place] for place in numeric if place < len(cells)]):
        return True
    if not any(map(is_number, cells)) and not all(map(is_missing, names)):
        return True
    if not all(names) or len(set(names)) < len(names):
        return False
    # What is left is a header of numbers: wavelengths, positions or numeric IDs.
    if names and (heads_ids(corner) or heads_features(corner)) and not corner[-1].isdigit():
        return not any(heads_ids(row.cells[0]) for row in body)
    row_names = [row.cells[0] for row in body]
    if is_text(corner) and not any(map(is_text, row_names)):
        return all(name.isdigit() for name in row_names)
    if not corner:
        return all(name.isdigit() or is_text(name) for name in row_names)
    if _is_one_short(first, body) and all(len(row.cells) > len(first.cells) for row in body):
        return len({len(row.cells) for row in body}) == 1
    if is_text(corner) and len(names) > 1 and set(row_names) <= set(names):
        return True
    below = [cell for row in body for cell in row.cells[1:] if is_number(cell)]
    if cells == [str(place) for place in range(len(cells))]:
        # As pandas names columns. It is also the first row of distances between 0, 1, 2, ...
        if len(cells) > 1 and not all(cell.isdigit() for cell in below):
            return True
        return len(cells) >= _RISING_HEADINGS and len(body) + 1 != len(cells)
    return is_text(corner) and _counts_up(first) and not any(map(_counts_up, body))


def _counts_up(row: Row) -> bool:
    """Whether a row rises in equal whole steps after its first cell."""
    cells = row.cells[1 : row.reach]
    if not all(cell.isdecimal() for cell in cells):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(cells)}
    return len(cells) >= _RISING_HEADINGS and len(steps) == 1 and min(steps) > 0
