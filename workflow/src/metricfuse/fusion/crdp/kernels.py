"""Numba kernels for P <- S P S' + eta I, with P symmetric and S holding K entries a row.

Matrices are padded to a multiple of 32 and cut into panels of 32 columns, so one row of a
panel is two vectors and a panel stays in cache while S gathers from it. A panel is a column of
square tiles. A *packed* matrix stores each panel from its diagonal tile down, one panel after
another.

S comes as `columns` and `shares`, each with K entries a row, and padded likewise.

Every thread calls a kernel with the same `queue`, which counts the panels taken so far, and
with a `buffer` of its own, which holds a panel and one more tile.
"""

from typing import Any

import numba
import numpy as np

from metricfuse._core.simd import (
    LANES,
    flush_denormals,
    kernel,
    load,
    maximum,
    multiply_add,
    prefetch,
    restore_denormals,
    splat,
    store,
    stream,
    take_next,
    transpose,
)

WIDTH = 2 * LANES
TILE = WIDTH * WIDTH
# Products are computed two rows at a time.
_PAIR = 2 * WIDTH
# At most this many tiles are prefetched for each that is computed.
_FASTEST_PACE = 4


@kernel
def tile_start(tile: int, panel: int, n_panels: int) -> int:
    """Where a packed matrix holds a tile, or its mirror image if it is above the diagonal."""
    below, left = max(tile, panel), min(tile, panel)
    return TILE * (left * n_panels - left * (left + 1) // 2 + below)


@kernel
def _transpose_tile(source: np.ndarray, start: int, target: np.ndarray, target_start: int) -> None:
    for row in range(0, WIDTH, LANES):
        for column in range(0, WIDTH, LANES):
            read, write = start + row * WIDTH + column, target_start + column * WIDTH + row
            transpose(source, read, WIDTH, target, write, WIDTH)


@kernel
def _expand(packed: np.ndarray, panel: int, n_panels: int, out: np.ndarray) -> None:
    """Copy a whole panel; the part above the diagonal comes from the earlier panels."""
    for above in range(panel):
        _transpose_tile(packed, tile_start(above, panel, n_panels), out, above * TILE)
    shift = tile_start(panel, panel, n_panels) - panel * TILE
    for offset in range(panel * TILE, n_panels * TILE, LANES):
        store(out, offset, load(packed, shift + offset))


@kernel
def _scaled_tile(
    matrix: np.ndarray, factors: np.ndarray, top: int, left: int, out: np.ndarray, start: int
) -> None:
    """Copy a tile of a square matrix, with each row times its factor and zeros as padding."""
    n = len(matrix)
    for i in range(top, top + WIDTH):
        row = start + (i - top) * WIDTH
        if i < n and left + WIDTH <= n:
            for j in range(0, WIDTH, LANES):
                store(out, row + j, splat(factors[i]) * load(matrix, i * n + left + j))
        else:
            for j in range(WIDTH):
                out[row + j] = factors[i] * matrix[i, left + j] if max(i, left + j) < n else 0


@kernel
def pack(
    weights: np.ndarray, halves: np.ndarray, out: np.ndarray, queue: np.ndarray, buffer: np.ndarray
) -> None:
    """Write A + A', where A is W with each row times its entry of `halves`."""
    mode = flush_denormals()
    n = len(weights)
    n_panels = -(-n // WIDTH)
    upcoming = take_next(queue)
    while upcoming < n_panels:
        panel, upcoming = upcoming, take_next(queue)
        left = panel * WIDTH
        for top in range(left, n, WIDTH):
            for i in range(WIDTH):
                for j in range(0, WIDTH + 1, LANES):
                    prefetch(weights, (top + WIDTH + i) * n + left + j)
                    prefetch(weights, (left + i) * n + top + 2 * WIDTH + j)
            _scaled_tile(weights, halves, left, top, buffer, 0)
            _transpose_tile(buffer, 0, buffer, TILE)
            _scaled_tile(weights, halves, top, left, buffer, 0)
            start = tile_start(top // WIDTH, panel, n_panels)
            for offset in range(0, TILE, LANES):
                stream(out, start + offset, load(buffer, offset) + load(buffer, TILE + offset))
    restore_denormals(mode)


@kernel
def unpack(packed: np.ndarray, out: np.ndarray, queue: np.ndarray, buffer: np.ndarray) -> None:
    n = len(out)
    n_panels = -(-n // WIDTH)
    upcoming = take_next(queue)
    while upcoming < n_panels:
        panel, upcoming = upcoming, take_next(queue)
        _expand(packed, panel, n_panels, buffer)
        top = panel * WIDTH
        # The two halves of a diagonal tile were rounded differently.
        for i in range(WIDTH):
            for j in range(i):
                buffer[(top + j) * WIDTH + i] = buffer[(top + i) * WIDTH + j]
        for i in range(top, min(top + WIDTH, n), LANES):
            whole = n - n % LANES if i + LANES <= n else 0
            for j in range(0, whole, LANES):
                transpose(buffer, j * WIDTH + i - top, WIDTH, out, i * n + j, n)
            for row in range(i, min(i + LANES, n)):
                for j in range(whole, n):
                    out[row, j] = buffer[j * WIDTH + row - top]


@numba.njit(inline="always")
def _add_row(share: float, row: int, panel: np.ndarray, sums: Any) -> Any:
    factor, start = splat(share), np.intp(row) * WIDTH
    return (
        multiply_add(factor, load(panel, start), sums[0]),
        multiply_add(factor, load(panel, start + LANES), sums[1]),
    )


@numba.njit(inline="always")
def _gather(columns: np.ndarray, shares: np.ndarray, row: int, panel: np.ndarray) -> Any:
    """Two rows of S times a panel, as four vectors. More would not fit the registers of AVX2."""
    upper, lower = np.uintp(row), np.uintp(row + 1)
    first = second = (splat(0), splat(0))
    for k in range(columns.shape[1]):
        first = _add_row(shares[upper, k], columns[upper, k], panel, first)
        second = _add_row(shares[lower, k], columns[lower, k], panel, second)
    return first + second


@numba.njit(inline="always")
def _prefetch_pair(matrix: np.ndarray, start: int) -> None:
    """A few lines between two gathers arrive while those run; a whole tile would stall them."""
    for offset in range(0, _PAIR, LANES):
        prefetch(matrix, start + offset)


@kernel
def multiply_left(
    columns: np.ndarray,
    shares: np.ndarray,
    packed: np.ndarray,
    out: np.ndarray,
    queue: np.ndarray,
    buffer: np.ndarray,
) -> None:
    """Write S P as whole panels."""
    mode = flush_denormals()
    n_panels = len(columns) // WIDTH
    upcoming = take_next(queue)
    while upcoming < n_panels:
        panel, upcoming = upcoming, take_next(queue)
        _expand(packed, panel, n_panels, buffer)
        for tile in range(n_panels):
            ahead = tile_start(tile, min(upcoming, n_panels - 1), n_panels)
            target = (panel * n_panels + tile) * TILE
            for row in range(0, WIDTH, 2):
                _prefetch_pair(packed, ahead + row * WIDTH)
                sums = _gather(columns, shares, tile * WIDTH + row, buffer)
                for i in range(len(sums)):
                    stream(out, target + row * WIDTH + i * LANES, sums[i])
    restore_denormals(mode)


@kernel
def multiply_right(
    columns: np.ndarray,
    shares: np.ndarray,
    half_product: np.ndarray,
    diagonal: np.ndarray,
    out: np.ndarray,
    rival: np.ndarray,
    gaps: np.ndarray,
    queue: np.ndarray,
    buffer: np.ndarray,
) -> None:
    """Write S (S P)' plus a diagonal, packed. Symmetry spares the tiles above the diagonal.

    Unless `rival` is empty, also fill `gaps` as `compare_and_mix` would for it and the result.
    """
    mode = flush_denormals()
    n_panels = len(columns) // WIDTH
    spare = n_panels * TILE
    upcoming = take_next(queue)
    while upcoming < n_panels:
        panel, upcoming = upcoming, take_next(queue)
        for tile in range(n_panels):
            _transpose_tile(half_product, (tile * n_panels + panel) * TILE, buffer, tile * TILE)
        # The whole upcoming panel is to arrive while only a part of this one is computed.
        pace = min(-(-n_panels // (n_panels - panel)), _FASTEST_PACE)
        gaps[panel] = 0
        for tile in range(panel, n_panels):
            gap, first_ahead = splat(0), (tile - panel) * pace
            for row in range(0, WIDTH, 2):
                for ahead in range(first_ahead, min(first_ahead + pace, n_panels)):
                    _prefetch_pair(half_product, (ahead * n_panels + upcoming) * TILE + row * WIDTH)
                target = tile_start(tile, panel, n_panels) + row * WIDTH
                if len(rival):
                    _prefetch_pair(rival, target + TILE // 2)
                sums = _gather(columns, shares, tile * WIDTH + row, buffer)
                for i in range(len(sums)):
                    store(buffer, spare + i * LANES, sums[i])
                if tile == panel:
                    for i in range(2):
                        buffer[spare + i * WIDTH + row + i] += diagonal[tile * WIDTH + row + i]
                for offset in range(0, _PAIR, LANES):
                    result = load(buffer, spare + offset)
                    stream(out, target + offset, result)
                    if len(rival):
                        gap += _distance(result, load(rival, target + offset))
            gaps[panel] += _total(gap, buffer, spare) * (1 if tile == panel else 2)
    restore_denormals(mode)


@numba.njit(inline="always")
def _distance(first: Any, second: Any) -> Any:
    return maximum(first - second, second - first)


@numba.njit(inline="always")
def _total(vector: Any, buffer: np.ndarray, spare: int) -> float:
    store(buffer, spare, vector)
    total = 0.0
    for lane in range(LANES):
        total += buffer[np.uintp(spare + lane)]
    return total


@kernel
def off_diagonal_sums(
    packed: np.ndarray, out: np.ndarray, queue: np.ndarray, buffer: np.ndarray
) -> None:
    """Sum each column without its diagonal entry, which would swamp the rest if subtracted."""
    n_panels = len(out) // WIDTH
    upcoming = take_next(queue)
    while upcoming < n_panels:
        panel, upcoming = upcoming, take_next(queue)
        sums = out[panel * WIDTH : (panel + 1) * WIDTH]
        sums[:] = 0
        for tile in range(n_panels):
            ahead = tile_start(min(tile + 2, n_panels - 1), panel, n_panels)
            for offset in range(0, TILE, LANES):
                prefetch(packed, ahead + offset)
            source, start = packed, tile_start(tile, panel, n_panels)
            if tile <= panel:
                _transpose_tile(packed, start, buffer, 0)
                source, start = buffer, 0
            if tile == panel:
                for i in range(WIDTH):
                    buffer[i * WIDTH + i] = 0
            left = right = splat(0)
            for offset in range(start, start + TILE, WIDTH):
                left += load(source, offset)
                right += load(source, offset + LANES)
            store(buffer, 0, left)
            store(buffer, LANES, right)
            for i in range(WIDTH):
                sums[i] += buffer[i]


@kernel
def halve(quarters: np.ndarray, n: int, packed: np.ndarray, queue: np.ndarray) -> None:
    """Multiply each P_ij by quarters[i] + quarters[j], then set the diagonal to one half."""
    mode = flush_denormals()
    n_panels = len(quarters) // WIDTH
    upcoming = take_next(queue)
    while upcoming < n_panels:
        panel, upcoming = upcoming, take_next(queue)
        start, left = tile_start(panel, panel, n_panels), panel * WIDTH
        for i in range(left, n):
            for j in range(0, WIDTH, LANES):
                offset = start + (i - left) * WIDTH + j
                factors = splat(quarters[i]) + load(quarters, left + j)
                store(packed, offset, factors * load(packed, offset))
        for i in range(min(WIDTH, n - left)):
            packed[start + i * WIDTH + i] = 0.5
    restore_denormals(mode)


@kernel
def compare_and_mix(
    statuses: np.ndarray, mix: bool, gaps: np.ndarray, queue: np.ndarray, buffer: np.ndarray
) -> None:
    """Sum |P_u - P_v| over each panel and its mirror image, for all pairs of packed matrices.

    With `mix`, then replace each matrix by the mean of the others.
    """
    mode = flush_denormals()
    n_panels = len(gaps)
    n_views, size = statuses.shape
    share = splat(1 / (n_views - 1))
    before = np.empty(n_views * LANES, np.float32)
    upcoming = take_next(queue)
    while upcoming < n_panels:
        panel, upcoming = upcoming, take_next(queue)
        gaps[panel] = 0
        for tile in range(panel, n_panels):
            gap, start = splat(0), tile_start(tile, panel, n_panels)
            for offset in range(start, start + TILE, LANES):
                for u in range(n_views):
                    prefetch(statuses, u * size + offset + TILE)
                    value = load(statuses, u * size + offset)
                    store(before, u * LANES, value)
                    for v in range(u):
                        gap += _distance(value, load(before, v * LANES))
                # Subtracting a view from the total would be shorter, but would swamp small entries.
                for u in range(n_views if mix else 0):
                    others = splat(0)
                    for v in range(n_views):
                        if v != u:
                            others += load(before, v * LANES)
                    store(statuses, u * size + offset, share * others)
            gaps[panel] += _total(gap, buffer, 0) * (1 if tile == panel else 2)
    restore_denormals(mode)
