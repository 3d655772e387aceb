"""Points grouped in cells, and the scan of some cells for each query's nearest.

A distance is summed from differences, always in the same order, so it does not depend on what else
is searched. Queries that visit the same cell scan it together, while it is in cache.
"""

import numpy as np

from metricfuse._core import simd
from metricfuse._core.compiler import kernel
from metricfuse._core.parallel import blocks, thread_map
from metricfuse._core.simd import LANES, at_most, load, lowest_bit, multiply_add, splat, store
from metricfuse.neighbors.selection import LOW, select

_TOGETHER = 4
_PLAIN_CELL = 256
_POINTS_PER_TASK = 16_384
# Scanning the nearest cells first sets a bar that most later points fail.
_FIRST_CELLS = 6
# Multiplying by an odd number shuffles 32-bit numbers, and its inverse brings them back.
_SHUFFLE = 0x9E3779B1
_UNSHUFFLE = pow(_SHUFFLE, -1, 2**32)
_LARGEST_BITS = 0x7F7FFFFF
_NOBODY = np.iinfo(np.int64).max


class Cells:
    def __init__(self, points: np.ndarray, cells: np.ndarray | None = None, count: int = 0) -> None:
        """`cells` gives each float32 point one of `count`. Without it, runs form cells."""
        n, self.width = points.shape
        cells = np.arange(n) // _PLAIN_CELL if cells is None else cells
        sizes = np.bincount(cells, minlength=count)
        self.count = len(sizes)
        # A tile holds 16 points, one in each lane.
        self._starts = np.concatenate([[0], np.cumsum(-(-sizes // LANES))])
        by_cell = np.argsort(cells.astype(np.min_scalar_type(self.count)), kind="stable")
        padding = LANES * self._starts[:-1] - (sizes.cumsum() - sizes)
        self.members = np.full(LANES * self._starts[-1], -1, np.int32)
        self.members[np.arange(n) + np.repeat(padding, sizes)] = by_cell
        self._tiles = simd.aligned_empty(len(self.members) * self.width)
        tiles = self._tiles.reshape(-1, self.width, LANES)

        def fill(slots: slice) -> None:
            block = points.take(self.members[slots], axis=0)
            block[self.members[slots] < 0] = np.inf
            own = tiles[slots.start // LANES : slots.stop // LANES]
            own[:] = block.reshape(-1, LANES, self.width).transpose(0, 2, 1)

        size = LANES * max(_POINTS_PER_TASK // self.width, 1)
        thread_map(fill, blocks(len(self.members), size))

    def nearest(
        self,
        queries: np.ndarray,
        own: np.ndarray,
        count: int,
        visits: np.ndarray | None = None,
        *,
        skip_own: bool = True,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each query's nearest in the cells that it `visits`, or in all, and squared distances.

        `own` is each query's position among the points, or -1, and draws its lots among ties.
        A list that ends early is padded with -1 and its last distance.
        """
        m, own = len(queries), own.astype(np.int64)
        if visits is None:
            visits = np.broadcast_to(np.arange(self.count), (m, self.count))
        salts = ((own + 1) ** 2 % 2**31 * _SHUFFLE) >> 16 & (LOW >> 2)
        keys = np.empty((m, 2 * count + LANES), np.int64)
        _scan(
            np.ascontiguousarray(queries, np.float32).ravel(),
            own if skip_own else np.full(m, -1),
            salts,
            np.array(visits, np.int32, order="C"),
            self._tiles,
            self._starts,
            self.members,
            keys.ravel(),
            count,
        )
        keys = np.sort(keys[:, :count], axis=1)
        is_listed = keys != _NOBODY
        lists = keys.astype(np.uint32) * np.uint32(_UNSHUFFLE) - salts[:, None].astype(np.uint32)
        lists, squares = lists.view(np.int32), (keys >> 32).astype(np.int32).view(np.float32)
        if is_listed[:, -1].all():
            return lists, squares
        squares = np.maximum.accumulate(np.where(is_listed, squares, 0), axis=1)
        return np.where(is_listed, lists, -1), squares


@kernel
def _scan(
    queries: np.ndarray,
    own: np.ndarray,
    salts: np.ndarray,
    visits: np.ndarray,
    tiles: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
    keys: np.ndarray,
    count: int,
) -> None:
    """Each query has a row of `keys` to gather in. Its first `count` end up the best, unsorted."""
    mode, (m, n_visits) = simd.flush_denormals(), visits.shape
    width, room, n_cells = len(queries) // m, len(keys) // m, len(starts) - 1
    filled, bar_bits = np.empty(m, np.intp), np.empty(m, np.int32)
    ends, visitors = np.empty(n_cells + 1, np.intp), np.empty(m * n_visits, np.int32)
    square_bits = np.empty(_TOGETHER * LANES, np.int32)
    bars, squares = bar_bits.view(np.float32), square_bits.view(np.float32)
    for query in range(m):
        filled[query], bar_bits[query] = 0, _LARGEST_BITS
    for turn in range(2):
        ranks = range(turn * _FIRST_CELLS, n_visits if turn else min(_FIRST_CELLS, n_visits))
        for cell in range(n_cells + 1):
            ends[cell] = 0
        for query in range(m):
            for rank in ranks:
                ends[visits[query, rank] + 1] += visits[query, rank] >= 0
        for cell in range(n_cells):
            ends[cell + 1] += ends[cell]
        for query in range(m):
            for rank in ranks:
                cell = visits[query, rank]
                if cell >= 0:
                    visitors[ends[cell]] = query
                    ends[cell] += 1
        for cell in range(n_cells):
            last = ends[cell] - 1
            for first in range(ends[cell - 1] if cell else 0, last + 1, _TOGETHER):
                q0, q1 = visitors[first], visitors[min(first + 1, last)]
                q2, q3 = visitors[min(first + 2, last)], visitors[min(first + 3, last)]
                for tile in range(starts[cell], starts[cell + 1]):
                    s0 = s1 = s2 = s3 = splat(0)
                    for column in range(width):
                        points = load(tiles, (tile * width + column) * LANES)
                        d0 = points - splat(queries[np.uintp(q0 * width + column)])
                        d1 = points - splat(queries[np.uintp(q1 * width + column)])
                        d2 = points - splat(queries[np.uintp(q2 * width + column)])
                        d3 = points - splat(queries[np.uintp(q3 * width + column)])
                        s0, s1 = multiply_add(d0, d0, s0), multiply_add(d1, d1, s1)
                        s2, s3 = multiply_add(d2, d2, s2), multiply_add(d3, d3, s3)
                    hits = at_most(s0, splat(bars[q0])) | at_most(s1, splat(bars[q1])) << LANES
                    hits |= at_most(s2, splat(bars[q2])) << 2 * LANES
                    hits |= at_most(s3, splat(bars[q3])) << 3 * LANES
                    store(squares, 0, s0)
                    store(squares, LANES, s1)
                    store(squares, 2 * LANES, s2)
                    store(squares, 3 * LANES, s3)
                    while hits:
                        hit = lowest_bit(hits)
                        hits &= hits - 1
                        if first + (hit >> 4) > last:
                            break
                        query = visitors[np.uintp(first + (hit >> 4))]
                        other = members[np.uintp(tile * LANES + (hit & 15))]
                        row, lot = query * room, (other + salts[query]) * _SHUFFLE & LOW
                        keys[np.uintp(row + filled[query])] = np.int64(square_bits[hit]) << 32 | lot
                        filled[query] += other != own[query]
                        if filled[query] == room:
                            select(keys, row, row + room, count)
                            filled[query], bar_bits[query] = count, keys[row + count - 1] >> 32
        for query in range(m):
            row = query * room
            if filled[query] >= count:
                select(keys, row, row + filled[query], count)
                filled[query], bar_bits[query] = count, keys[row + count - 1] >> 32
            for place in range(row + filled[query], row + count):
                keys[place] = _NOBODY
    simd.restore_denormals(mode)
