"""One view of the samples, as read from a user's file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from metricfuse._core.arrays import Matrix

Kind = Literal["features", "distance", "similarity", "neighbors"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True, eq=False)
class InputView:
    """A matrix with one row for each of `ids`.

    For features, `matrix` is a float array or CSR array that may hold NaN, and `columns` names
    the features if the file does. For distances and similarities, `columns` holds the ID of each
    column. For neighbours, `matrix` holds positions in `columns`, best first and padded with -1;
    no sample is in its own list.
    """

    name: str
    source: str  # FILE or FILE:KEY, which selects this view alone
    kind: Kind
    ids: list[str]
    has_ids: bool  # False if the file gave none, so that position identifies a sample
    matrix: Matrix
    columns: list[str] | None
    notes: tuple[str, ...]  # sentences that say what was done or assumed
    images: list[Path] | None = None
    is_query: bool = False  # True if `columns` are fitted samples, not the view's own
    descriptor: str | None = None  # what made the features from `images`
