"""The graph that is clustered, which has two widths.

The steps of the fusion's walks reach about K neighbours, and part small classes. Alone they fall
into cliques, so the views' whole lists count as much.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from metricfuse._core.parallel import thread_map
from metricfuse._core.spill import release, spilled
from metricfuse.data.lists import LIST_LENGTH, as_sparse
from metricfuse.graph.walks import WalkGraph
from metricfuse.neighbors.sparse_rows import largest_entries, largest_sums, row_blocks, row_range

# More than in the fusion's own walks, whose mutual edges would close off small pockets.
_ONE_SIDED = 0.3
_MAX_LINKS = 50
# A smaller group may be one specimen, measured several times.
MIN_GROUP = 10
_CLOSEST, _LISTED, _MAX_RARE = 3, 20, 0.1
_SHARES = (1, 1)  # of the narrow links and the wide


@dataclass(frozen=True, eq=False)
class Links:
    """Each sample's heaviest links. Row i, and position i, is the sample at `order[i]`."""

    positions: np.ndarray  # padded with -1
    weights: np.ndarray  # float16, to keep the saved model small
    order: np.ndarray

    @classmethod
    def of(cls, graph: WalkGraph) -> Self:
        n = len(graph.order)
        shape = n, min(_MAX_LINKS, n)
        found = cls(np.empty(shape, np.int32), np.empty(shape, np.float16), graph.order)

        def fill(steps: sparse.csr_array, rows: slice) -> None:
            own = row_range(graph.wide, rows)
            own.data = own.data / np.repeat(own.sum(axis=1), np.diff(own.indptr))
            both = [row_range(steps, rows), own]
            found.positions[rows], found.weights[rows] = largest_sums(both, _SHARES, shape[1])

        thread_map(partial(fill, graph.steps(_ONE_SIDED)), row_blocks(n))
        if (groups := _rare_classes(graph.wide)).any():
            found.positions[groups[found.positions] != groups[:, None]] = -1
        return cls(spilled(found.positions), spilled(found.weights), graph.order)

    def fit(self, n_samples: int) -> bool:
        """Whether stored arrays are links between so many samples."""
        positions, weights, order = self.positions, self.weights, self.order
        return bool(
            positions.dtype.kind == order.dtype.kind == "i"
            and positions.shape == weights.shape
            and positions.shape[:-1] == order.shape == (n_samples,)
            and -1 <= positions.min() <= positions.max() < n_samples
            and np.isfinite(weights).all()
            and np.bincount(order, minlength=n_samples).all()
        )

    def among(self, samples: np.ndarray) -> Self:
        """Of only the samples at the given positions, which are in ascending order."""
        rows = np.flatnonzero(np.isin(self.order, samples))
        places = np.full(len(self.order) + 1, -1, np.int32)
        places[rows] = np.arange(len(rows))
        order = np.searchsorted(samples, self.order[rows])
        return type(self)(places[self.positions[rows]], self.weights[rows], order)

    def symmetric(self) -> sparse.csr_array:
        forth = as_sparse(self.positions, self.weights)
        release()
        return (forth + forth.T).tocsr()


def _rare_classes(evidence: sparse.csr_array) -> np.ndarray:
    """For each sample, the number from 1 of a small group that no outsider lists, or else 0.

    Such a group lists outsiders only because its lists must be filled.
    """
    nearest = as_sparse(*largest_entries(evidence, _LISTED))
    parts = connected_components(nearest, connection="strong")[1]
    sizes = np.bincount(parts)
    is_rare = (sizes >= MIN_GROUP) & (sizes < LIST_LENGTH)
    if is_rare.any():
        rows, columns = (parts[side] for side in nearest.tocoo().coords)
        is_rare[columns[rows != columns]] = False
        # A few specimens, each measured several times, fall apart at the shortest range.
        pieces = connected_components(as_sparse(*largest_entries(evidence, _CLOSEST)))[1]
        is_rare &= np.bincount(parts, np.bincount(pieces)[pieces] >= MIN_GROUP) > 0
    # If such groups are the rule, their links say how they nest.
    is_rare &= sizes[is_rare].sum() <= _MAX_RARE * len(parts)
    return np.where(is_rare[parts], parts + 1, 0)
