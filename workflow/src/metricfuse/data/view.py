"""One type for each kind of view, and views that have been joined."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Literal, Self, get_args, overload

import numpy as np

from metricfuse._core.arrays import Matrix, rows_at
from metricfuse.data.batches import Batches
from metricfuse.data.graph import NeighborGraph
from metricfuse.data.ids import numbered
from metricfuse.data.lists import compacted, renumbered

Medium = Literal["images", "texts"]
Kind = Literal["features", "distance", "similarity", "neighbors"]
KINDS: tuple[Kind, ...] = get_args(Kind)
# As in scikit-learn, the estimators take the other kinds in place of a metric.
KIND_OF_METRIC: dict[str, Kind] = {
    "precomputed": "distance",
    "similarity": "similarity",
    "neighbors": "neighbors",
}
# How pretrained models are run. Raise it with any change to how samples are decoded or pooled.
RECIPE = 2


@dataclass(frozen=True)
class Origin:
    """Where a view was read."""

    source: str = ""  # FILE or FILE:KEY, which selects this view alone
    input: int = 0  # the place of that file among the inputs
    key: str | None = None  # the sheet, array or descriptor within it
    samples_in: str | None = None  # the side of that file, if names or an option decided it
    notes: tuple[str, ...] = ()  # sentences that say what was done or assumed
    missing: tuple[str, ...] = ()  # the codes that were read as gaps: CODE or FEATURE=CODE
    pattern: str | None = None  # of the block of columns that held its samples


@dataclass(frozen=True, eq=False)
class Media:
    """The images or texts that a view describes. A saved model lacks the originals."""

    medium: Medium
    descriptor: str  # a model has its @REVISION
    codebook: np.ndarray | None = None  # the visual words that the descriptor learnt
    images: Sequence[Path] = ()
    texts: Sequence[str] = ()
    recipe: int = RECIPE

    def among(self, kept: np.ndarray) -> Self:
        images = self.images and [self.images[row] for row in kept]
        return replace(self, images=images, texts=self.texts and [self.texts[row] for row in kept])


@dataclass(frozen=True, eq=False)
class View:
    """What all kinds share: a matrix with one row for each of `ids`."""

    kind: ClassVar[Kind]
    matrix: Matrix
    _: KW_ONLY
    name: str = "view"
    metric: str | None = None  # that compares the features, or that made the distances
    ids: list[str] = field(default_factory=list)
    has_ids: bool = False  # if not, samples are numbered by position
    origin: Origin = Origin()
    media: Media | None = None
    # Set by the join, and then by the search.
    rows: np.ndarray = field(default_factory=lambda: np.arange(0))  # ascending, in its ViewSet
    table: int = 0  # views that differ only in their metric share this number
    graph: NeighborGraph | None = None  # its nearest

    def __post_init__(self) -> None:
        if not self.ids:
            object.__setattr__(self, "ids", numbered(self.n_samples))
        if len(self.rows) != self.n_samples:
            object.__setattr__(self, "rows", np.arange(self.n_samples))

    @property
    def n_samples(self) -> int:
        return self.matrix.shape[0]

    @property
    def holds_features(self) -> bool:
        return self.kind == "features"

    @property
    def source(self) -> str:
        """What a message calls it."""
        return self.origin.source or self.name

    @property
    def medium(self) -> Medium | None:
        return self.media.medium if self.media else None

    @property
    def descriptor(self) -> str | None:
        return self.media.descriptor if self.media else None

    def noting(self, note: str) -> Self:
        return replace(self, origin=replace(self.origin, notes=(*self.origin.notes, note)))

    def among(self, kept: np.ndarray) -> Self:
        """The view of only the given rows, in their order."""
        if np.array_equal(kept, np.arange(self.n_samples)):
            return self
        return replace(
            self,
            matrix=self._matrix_among(kept),
            ids=[self.ids[row] for row in kept],
            media=self.media and self.media.among(kept),
            rows=self.rows[kept],
            graph=None,
        )

    def _matrix_among(self, kept: np.ndarray) -> Matrix:
        return rows_at(self.matrix, kept)


@dataclass(frozen=True, eq=False, kw_only=True)
class FeatureView(View):
    """A float array or CSR array, which may hold NaN until it is prepared."""

    kind = "features"
    columns: list[str] | None = None  # the names of the features
    # By column, the categories that its values 0, 1, ... stand for, in sorted order.
    levels: dict[int, list[str]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class PairView(View):
    """It compares its samples with each other or, in a query, with fitted ones."""

    is_query: bool = False

    def _matrix_among(self, kept: np.ndarray) -> Matrix:
        is_square = not self.is_query and self.matrix.shape[1]  # A saved model keeps no columns.
        return self.matrix[np.ix_(kept, kept) if is_square else kept]


class DistanceView(PairView):
    kind = "distance"


class SimilarityView(PairView):
    kind = "similarity"


class ListView(PairView):
    """Positions of rows, best first and padded with -1. No sample is in its own list."""

    kind = "neighbors"

    def _matrix_among(self, kept: np.ndarray) -> Matrix:
        if self.is_query or not self.matrix.shape[1]:
            return self.matrix[kept]
        places = np.full(self.n_samples, -1)
        places[kept] = np.arange(len(kept))
        lists = renumbered(self.matrix[kept], places)
        return compacted(lists, lists >= 0)


PAIR_VIEWS: dict[str, type[PairView]] = {
    own.kind: own for own in (DistanceView, SimilarityView, ListView)
}


@dataclass(frozen=True, eq=False)
class ViewSet(Sequence[View]):
    """Views of the same samples. Each view's `rows` are the positions of its samples in `ids`."""

    ids: list[str]
    views: Sequence[View]
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    batches: Batches | None = None  # if they were removed

    def __len__(self) -> int:
        return len(self.views)

    @overload
    def __getitem__(self, number: int) -> View: ...

    @overload
    def __getitem__(self, number: slice) -> Sequence[View]: ...

    def __getitem__(self, number: int | slice) -> View | Sequence[View]:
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
