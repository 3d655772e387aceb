"""Tell a column of categories from other text, and turn it into codes."""

import re
from collections.abc import Sequence

import numpy as np

from metricfuse.io.reading.cells import heads_annotation, heads_ids, heads_labels, is_gap

DATE = re.compile(r"\d{1,4}[-/.]\w{1,9}[-/.]\d{1,4}\b.*|\d\d?:\d\d\b.*")
_MAX_WORDS = 8
# So many different values are few in a table of any length.
_FEW = 3


def holds_categories(heading: str, cells: Sequence[str]) -> bool:
    """Whether a few short values recur. Labels must not reach the fusion, so they do not count."""
    if heads_labels(heading) or heads_ids(heading) or heads_annotation(heading):
        return False
    given = [cell for cell in cells if not is_gap(cell)]
    names = set(given)
    if not 1 < len(names) < len(given) or len(names) > max(len(given) / 2, _FEW):
        return False
    unfit = sum(bool(DATE.fullmatch(name)) or name.count(" ") >= _MAX_WORDS for name in names)
    return 2 * unfit < len(names)


def coded(cells: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """Each cell's place among the sorted categories, or NaN for a gap; and those categories."""
    levels = sorted(cell for cell in set(cells) if not is_gap(cell))
    codes = {level: float(code) for code, level in enumerate(levels)}
    return np.array([codes.get(cell, np.nan) for cell in cells]), levels
