"""Numba kernels for P <- S P S' + eta I, with P symmetric and S holding K entries a row.

Matrices are padded to a multiple of 16 and cut into panels of 16 columns, so one row of a
panel is one vector and a panel stays in cache while S gathers from it. A *packed* matrix
stores each panel from its diagonal tile down, one panel after another.
"""

import numba
import numpy as np

from metricfuse.simd import (
    LANES,
    flush_denormals,
    kernel,
    load,
    multiply_add,
    restore_denormals,
    splat,
    store,
    stream,
    transpose,
)

TILE = LANES * LANES


@kernel
def panel_start(panel: int, n_panels: int) -> int:
    """Where a panel starts in a packed matrix."""
    return TILE * (panel * n_panels - panel * (panel - 1) // 2)


@kernel
def pack(weights: np.ndarray, degrees: np.ndarray, panels: np.ndarray, out: np.ndarray) -> None:
    """Write the symmetric part of W, with its rows scaled to sum to 1."""
    mode = flush_denormals()
    n = len(weights)
    n_panels = -(-n // LANES)
    halves = (0.5 / degrees).astype(np.float32)
    for panel in panels:
        left = panel * LANES
        width = min(LANES, n - left)
        target = out[panel_start(panel, n_panels) : panel_start(panel + 1, n_panels)]
        target[:] = 0
        for i in range(left, n):
            row = np.uintp(i)
            for lane in range(width):
                column = np.uintp(left + lane)
                target[np.uintp((i - left) * LANES + lane)] = (
                    weights[row, column] * halves[row] + weights[column, row] * halves[column]
                )
    restore_denormals(mode)


@kernel
def _expand(packed: np.ndarray, panel: int, n_panels: int, out: np.ndarray) -> None:
    """Copy a whole panel; the part above the diagonal comes from the earlier panels."""
    for above in range(panel):
        transpose(packed, panel_start(above, n_panels) + (panel - above) * TILE, out, above * TILE)
    shift = panel_start(panel, n_panels) - panel * TILE
    for offset in range(panel * TILE, n_panels * TILE, LANES):
        store(out, offset, load(packed, shift + offset))


@kernel
def unpack(packed: np.ndarray, panels: np.ndarray, buffer: np.ndarray, out: np.ndarray) -> None:
    n = len(out)
    n_panels = -(-n // LANES)
    for panel in panels:
        _expand(packed, panel, n_panels, buffer)
        for j in range(n):
            for lane in range(min(LANES, n - panel * LANES)):
                out[np.uintp(panel * LANES + lane), j] = buffer[np.uintp(j * LANES + lane)]


@numba.njit(inline="always")
def _gather_tile(
    offsets: np.ndarray, shares: np.ndarray, tile: int, panel: np.ndarray, out: np.ndarray
) -> None:
    """Sixteen rows of S times a panel. Eight rows at once hide the latency of each sum."""
    for half in range(2):
        at, by = offsets[2 * tile + half], shares[2 * tile + half]
        s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = splat(0)
        for k in range(len(at)):
            s0 = multiply_add(splat(by[k, 0]), load(panel, at[k, 0]), s0)
            s1 = multiply_add(splat(by[k, 1]), load(panel, at[k, 1]), s1)
            s2 = multiply_add(splat(by[k, 2]), load(panel, at[k, 2]), s2)
            s3 = multiply_add(splat(by[k, 3]), load(panel, at[k, 3]), s3)
            s4 = multiply_add(splat(by[k, 4]), load(panel, at[k, 4]), s4)
            s5 = multiply_add(splat(by[k, 5]), load(panel, at[k, 5]), s5)
            s6 = multiply_add(splat(by[k, 6]), load(panel, at[k, 6]), s6)
            s7 = multiply_add(splat(by[k, 7]), load(panel, at[k, 7]), s7)
        for row, total in enumerate((s0, s1, s2, s3, s4, s5, s6, s7)):
            store(out, (8 * half + row) * LANES, total)


@kernel
def multiply_left(
    offsets: np.ndarray,
    shares: np.ndarray,
    packed: np.ndarray,
    panels: np.ndarray,
    buffer: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write (S P)' as whole panels."""
    mode = flush_denormals()
    n_panels = len(offsets) // 2
    product, flipped = buffer[-2 * TILE : -TILE], buffer[-TILE:]
    for panel in panels:
        _expand(packed, panel, n_panels, buffer)
        for tile in range(n_panels):
            _gather_tile(offsets, shares, tile, buffer, product)
            transpose(product, 0, flipped, 0)
            target = (tile * n_panels + panel) * TILE
            for offset in range(0, TILE, LANES):
                stream(out, target + offset, load(flipped, offset))
    restore_denormals(mode)


@kernel
def multiply_right(
    offsets: np.ndarray,
    shares: np.ndarray,
    half_product: np.ndarray,
    eta: float,
    n: int,
    panels: np.ndarray,
    buffer: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write S (S P)' + eta I, packed. Symmetry spares the tiles above the diagonal."""
    mode = flush_denormals()
    n_panels = len(offsets) // 2
    product = buffer[-TILE:]
    for panel in panels:
        # Reading in order lets the hardware prefetch; gathering from memory would not.
        for offset in range(0, n_panels * TILE, LANES):
            store(buffer, offset, load(half_product, panel * n_panels * TILE + offset))
        for tile in range(panel, n_panels):
            _gather_tile(offsets, shares, tile, buffer, product)
            if tile == panel:
                for i in range(min(LANES, n - panel * LANES)):
                    product[i * LANES + i] += eta
                    for j in range(i):
                        product[j * LANES + i] = product[i * LANES + j]
            target = panel_start(panel, n_panels) + (tile - panel) * TILE
            for offset in range(0, TILE, LANES):
                stream(out, target + offset, load(product, offset))
    restore_denormals(mode)


@kernel
def off_diagonal_sums(
    packed: np.ndarray, panels: np.ndarray, buffer: np.ndarray, out: np.ndarray
) -> None:
    """Sum each column without its diagonal entry, which would swamp the rest if subtracted."""
    n_panels = len(out) // LANES
    partial = buffer[-LANES:]
    for panel in panels:
        _expand(packed, panel, n_panels, buffer)
        sums = out[panel * LANES : (panel + 1) * LANES]
        sums[:] = 0
        for lane in range(LANES):
            buffer[panel * TILE + lane * LANES + lane] = 0
        for tile in range(n_panels):
            total = splat(0)
            for offset in range(tile * TILE, (tile + 1) * TILE, LANES):
                total = multiply_add(splat(1), load(buffer, offset), total)
            store(partial, 0, total)
            for lane in range(LANES):
                sums[lane] += partial[lane]


@kernel
def halve(quarters: np.ndarray, n: int, panels: np.ndarray, packed: np.ndarray) -> None:
    """Multiply each P_ij by quarters[i] + quarters[j], then set the diagonal to one half."""
    mode = flush_denormals()
    n_panels = len(quarters) // LANES
    for panel in panels:
        start, left = panel_start(panel, n_panels), panel * LANES
        of_columns = load(quarters, left)
        for i in range(left, n):
            offset = start + (i - left) * LANES
            factors = multiply_add(splat(1), splat(quarters[i]), of_columns)
            store(packed, offset, multiply_add(factors, load(packed, offset), splat(0)))
        for lane in range(min(LANES, n - left)):
            packed[start + lane * LANES + lane] = 0.5
    restore_denormals(mode)


@numba.njit(cache=True, nogil=True, fastmath={"reassoc"})
def _tile_gap(first: np.ndarray, second: np.ndarray) -> float:
    total = np.float32(0)
    for i in range(TILE):
        total += abs(first[i] - second[i])
    return total  # type: ignore[return-value]


@kernel
def compare_and_mix(
    statuses: np.ndarray, n_panels: int, mix: bool, panels: np.ndarray, gaps: np.ndarray
) -> None:
    """Sum |P_u - P_v| over each panel and its mirror image, for all pairs of packed matrices.

    With `mix`, then replace each matrix by the mean of the others.
    """
    mode = flush_denormals()
    n_views = len(statuses)
    share = np.float32(1 / (n_views - 1))
    before = np.empty((n_views, TILE), np.float32)
    for panel in panels:
        first_tile = panel_start(panel, n_panels)
        gaps[panel] = 0
        for start in range(first_tile, panel_start(panel + 1, n_panels), TILE):
            for u in range(n_views):
                for v in range(u):
                    gap = _tile_gap(statuses[u, start:], statuses[v, start:])
                    gaps[panel] += gap if start == first_tile else 2 * gap
            if not mix:
                continue
            for u in range(n_views):
                for offset in range(0, TILE, LANES):
                    store(before[u], offset, load(statuses[u], start + offset))
            # Subtracting a view from the total would be shorter, but would swamp small entries.
            for u in range(n_views):
                for offset in range(0, TILE, LANES):
                    mean = splat(0)
                    for v in range(n_views):
                        if v != u:
                            mean = multiply_add(splat(share), load(before, v * TILE + offset), mean)
                    store(statuses[u], start + offset, mean)
    restore_denormals(mode)
