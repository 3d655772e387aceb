"""Ranked neighbour lists: the only form in which results leave a fusion method."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import Matrix
from metricfuse._core.parallel import blocks, thread_map

_ROWS_PER_BLOCK = 256


@dataclass(frozen=True)
class Neighbors:
    positions: np.ndarray  # int32, one row a sample, best first, padded with -1
    scores: np.ndarray  # float32, larger for closer samples, padded with 0

    @classmethod
    def from_similarities(cls, matrix: Matrix, count: int, *, square: bool = True) -> Self:
        """The largest positive entries of each row, dense or sparse. Ties go to the first.

        In a `square` matrix, a sample is not its own neighbour.
        """
        n_rows = matrix.shape[0]
        count = min(count, matrix.shape[1] - square)
        found = cls(np.full((n_rows, count), -1, np.int32), np.zeros((n_rows, count), np.float32))
        entries = _sparse_entries if sparse.issparse(matrix) else _dense_entries

        def fill(block: slice) -> None:
            rows, columns, values = entries(matrix[block], count + square)
            kept = values > 0
            if square:
                kept &= columns != rows + block.start
            order = np.flatnonzero(kept)[np.lexsort((columns[kept], -values[kept], rows[kept]))]
            rows, columns, values = rows[order], columns[order], values[order]
            ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
            kept = ranks < count
            found.positions[block][rows[kept], ranks[kept]] = columns[kept]
            found.scores[block][rows[kept], ranks[kept]] = values[kept]

        thread_map(fill, blocks(n_rows, _ROWS_PER_BLOCK))
        return found

    @classmethod
    def from_ranks(cls, positions: np.ndarray, n_neighbors: int) -> Self:
        """Score rank r with exp(-r / K), as fusion scores a list that has no distances."""
        decay = np.exp(-np.arange(1, positions.shape[1] + 1) / n_neighbors)
        return cls(positions.astype(np.int32), np.where(positions >= 0, decay, 0).astype("f4"))

    def as_matrix(self, n_columns: int) -> sparse.csr_array:
        rows, ranks = np.nonzero(self.positions >= 0)
        entries = (self.scores[rows, ranks].astype(float), (rows, self.positions[rows, ranks]))
        return sparse.csr_array(entries, shape=(len(self.positions), n_columns))

    def top_up(self, reserves: list[np.ndarray]) -> None:
        """Fill short lists from other lists, rank by rank. The added neighbours score zero."""
        width = self.positions.shape[1]
        for row in np.flatnonzero(self.positions[:, -1] < 0):
            offered = [(rank, p) for other in reserves for rank, p in enumerate(other[row])]
            offered.sort(key=lambda offer: offer[0])
            merged = dict.fromkeys([*self.positions[row], *(p for _, p in offered)])
            kept = [position for position in merged if position >= 0][:width]
            self.positions[row, : len(kept)] = kept


def _dense_entries(block: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    floors = np.partition(block, -count, axis=1)[:, [-count]]
    rows, columns = np.nonzero((block >= floors) & (block > 0))
    return rows, columns, block[rows, columns]


def _sparse_entries(block: Matrix, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    block = block.tocsr()
    lengths = np.diff(block.indptr)
    is_stored = np.arange(max(lengths.max(), count)) < lengths[:, None]
    packed = np.zeros(is_stored.shape, block.dtype)
    packed[is_stored] = block.data
    rows, places, values = _dense_entries(packed, count)
    return rows, block.indices[block.indptr[rows] + places], values
