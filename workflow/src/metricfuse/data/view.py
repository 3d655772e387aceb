"""One view of some samples, from reading to fusion, and views that have been joined."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self, get_args

import numpy as np

from metricfuse._core.arrays import Matrix
from metricfuse.data.graph import NeighborGraph
from metricfuse.data.ids import numbered
from metricfuse.data.lists import compacted, renumbered

Kind = Literal["features", "distance", "similarity", "neighbors"]
KINDS: tuple[Kind, ...] = get_args(Kind)
# As in scikit-learn, the estimators take the other kinds in place of a metric.
KIND_OF_METRIC: dict[str, Kind] = {
    "precomputed": "distance",
    "similarity": "similarity",
    "neighbors": "neighbors",
}


@dataclass(frozen=True, eq=False)
class View:
    """A matrix with one row for each of `ids`.

    Features are a float array or CSR array, which may hold NaN until it is prepared. Distances and
    similarities have a column for each row. Neighbours are positions of rows, best first and
    padded with -1; no sample is in its own list.
    """

    matrix: Matrix
    kind: Kind = "features"
    metric: str | None = None  # that compares the features, or that made the distances
    name: str = "view"
    ids: list[str] = field(default_factory=list)
    has_ids: bool = False  # if not, samples are numbered by position
    columns: list[str] | None = None  # the names of the features, or the IDs in a query
    # By column, the categories that its values 0, 1, ... stand for, in sorted order.
    levels: dict[int, list[str]] = field(default_factory=dict)
    is_query: bool = False  # True if it compares new samples with fitted ones
    rows: np.ndarray = field(default_factory=lambda: np.arange(0))  # ascending, in its ViewSet
    notes: tuple[str, ...] = ()  # sentences that say what was done or assumed

    source: str = ""  # FILE or FILE:KEY, which selects this view alone
    input: int = 0  # the place of that file among the inputs
    key: str | None = None  # the sheet, array or descriptor within it
    samples_in: str | None = None  # the side of that file, if names or an option decided it
    table: int = 0  # views that differ only in their metric share this number
    images: list[Path] | None = None
    texts: list[str] | None = None
    medium: str | None = None  # "images" or "texts", also where a saved model lacks them
    descriptor: str | None = None  # what made the matrix from them; a model has its @REVISION
    codebook: np.ndarray | None = None  # the visual words that the descriptor learnt

    preparation: Any = None  # the `features.preparation.Preparation` that scaled the features
    measured: Matrix | None = None  # its first rows before that, until markers have been found
    batch_offsets: np.ndarray | None = None  # what was taken from the rows of each batch
    graph: NeighborGraph | None = None  # its nearest, once they have been searched for

    def __post_init__(self) -> None:
        if not self.ids:
            object.__setattr__(self, "ids", numbered(self.n_samples))
        if len(self.rows) != self.n_samples:
            object.__setattr__(self, "rows", np.arange(self.n_samples))

    @classmethod
    def by_metric(cls, matrix: Matrix, metric: str, **facts: Any) -> Self:
        """`metric` is that of an estimator, so it may name a kind."""
        kind = KIND_OF_METRIC.get(metric, "features")
        return cls(matrix, kind, metric if kind == "features" else None, **facts)

    @property
    def n_samples(self) -> int:
        return self.matrix.shape[0]

    @property
    def holds_features(self) -> bool:
        return self.kind == "features"

    def among(self, kept: np.ndarray) -> Self:
        """The view of only the given rows, in their order."""
        if np.array_equal(kept, np.arange(self.n_samples)):
            return self
        if self.holds_features or self.is_query:
            matrix = self.matrix[kept]
        elif self.kind == "neighbors":
            places = np.full(self.n_samples, -1)
            places[kept] = np.arange(len(kept))
            matrix = renumbered(self.matrix[kept], places)
            matrix = compacted(matrix, matrix >= 0)
        else:
            matrix = self.matrix[np.ix_(kept, kept)]
        lists = {key: getattr(self, key) for key in ("ids", "images", "texts")}
        taken: dict[str, Any] = {
            key: own and [own[row] for row in kept] for key, own in lists.items()
        }
        taken |= {"graph": None, "measured": None}
        return replace(self, matrix=matrix, rows=self.rows[kept], **taken)


@dataclass(frozen=True, eq=False)
class ViewSet(Sequence[View]):
    """Views of the same samples. Each view's `rows` are the positions of its samples in `ids`."""

    ids: list[str]
    views: Sequence[View]
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    batches: list[str] | None = None  # that of each sample, if they were removed

    def __len__(self) -> int:
        return len(self.views)

    def __getitem__(self, number: Any) -> Any:
        return self.views[number]

    def __iter__(self) -> Iterator[View]:
        return iter(self.views)

    @property
    def n_samples(self) -> int:
        return len(self.ids)

    @property
    def is_complete(self) -> bool:
        return all(view.n_samples == self.n_samples for view in self)

    def views_held(self) -> np.ndarray:
        """For each sample, the number of views that hold it."""
        return np.bincount(np.concatenate([view.rows for view in self]), minlength=self.n_samples)

    def holding(self, views: Sequence[View]) -> Self:
        return replace(self, views=list(views))

    def among(self, samples: np.ndarray) -> Self:
        """Only the samples at the given positions, which are in ascending order."""
        if len(samples) == self.n_samples:
            return self
        parts = (view.among(np.flatnonzero(np.isin(view.rows, samples))) for view in self)
        views = [replace(part, rows=np.searchsorted(samples, part.rows)) for part in parts]
        return replace(self, ids=[self.ids[s] for s in samples], views=views, batches=None)

    def select(self, numbers: Sequence[int]) -> Self:
        """Only some views, and the samples that any of them holds."""
        chosen = self.holding([self.views[number] for number in numbers])
        return chosen.among(np.flatnonzero(chosen.views_held()))

    def lists(self, view: View, count: int) -> np.ndarray:
        """A searched view's nearest, with a row and a position for each of all samples.

        They may be the graph's own, so they must not be changed.
        """
        assert view.graph is not None
        own = view.graph.positions[:, :count]
        if own.shape == (self.n_samples, count):
            return own
        lists = np.full((self.n_samples, count), -1, np.int32)
        lists[view.rows, : own.shape[1]] = renumbered(own, view.rows)
        return lists
