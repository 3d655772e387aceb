"""The later terms at chosen pairs, estimated without forming them.

If X becomes S X + G at each step, with fresh random signs G, then the mean of X X' becomes
S (X X') S' + I. So the product of two rows of X estimates an entry of P, whatever its range.
"""

from functools import partial

import numpy as np

from metricfuse._core.parallel import blocks, thread_map
from metricfuse._core.simd import (
    LANES,
    aligned_empty,
    flush_denormals,
    kernel,
    lane_sum,
    load,
    multiply_add,
    prefetch,
    restore_denormals,
    splat,
    store,
)
from metricfuse.fusion.crdp.sparse.series import KernelMatrices
from metricfuse.fusion.crdp.sparse.weights import Rows

# The columns of X that are worked on together.
PANEL = 2 * LANES
_ROWS_PER_BLOCK = 4096
_ROWS_AHEAD = 3
# A row of G is a window on this many random signs, which stay in cache.
_N_SIGNS = 2048
# Walks rarely leave an outlier, so its own signs pile up and drown its entries. A sample gets no
# estimate if its mobility is below this share of the mean.
_STUCK = 0.25


def add_terms(
    rows: Rows,
    matrices: KernelMatrices,
    weights: np.ndarray,
    n_probes: int,
    random: np.random.Generator,
) -> None:
    """Add the sum of the terms, each times its weight, to the entries that `rows` holds."""
    n, n_views = matrices.n_samples, matrices.n_views
    n_rounds = -(-n_probes // (PANEL * n_views))
    amplitudes = np.sqrt(weights / (n_rounds * n_views * PANEL))
    panels, spare = (aligned_empty(n_views * n * PANEL).reshape(n_views, -1) for _ in range(2))
    row_blocks = [(block.start, block.stop) for block in blocks(n, _ROWS_PER_BLOCK)]
    mobility = matrices.mobility
    stuck = np.flatnonzero(mobility < _STUCK * mobility.mean())
    for _ in range(n_rounds):
        half = random.choice(np.array([-1, 1], np.float32), _N_SIGNS // 2)
        signs = np.resize(np.concatenate([half, -half]), _N_SIGNS + PANEL)
        panels[:] = 0
        for amplitude in amplitudes[::-1]:
            if n_views > 2:
                thread_map(partial(_trade, panels, _trades(n_views, random)), row_blocks)
            windows = random.integers(_N_SIGNS, size=(n_views, n), dtype=np.uint16)
            for view in range(n_views):
                step = (matrices.neighbors[view], matrices.shares[view], panels[view - 1])
                noise = (signs, windows[view], amplitude)
                thread_map(partial(_spread, *step, *noise, spare[view]), row_blocks)
            panels, spare = spare, panels
        for panel in panels:
            by_sample = panel.reshape(n, PANEL)
            rows.values[stuck, 0] += (by_sample[stuck] ** 2).sum(axis=1)
            by_sample[stuck] = 0
            thread_map(partial(_add_products, panel, rows.columns, rows.values), row_blocks)


def _trades(n_views: int, random: np.random.Generator) -> np.ndarray:
    """For each shift in the numbering of views, 1 at the columns that take it.

    A view reads the panel before its own, so the last shift would hand it its own columns.
    """
    shifts = random.permutation(np.resize(random.permutation(n_views - 1), PANEL))
    return (shifts == np.arange(n_views - 1)[:, None]).astype(np.float32)


@kernel
def _trade(panels: np.ndarray, masks: np.ndarray, rows: tuple[int, int]) -> None:
    """Give each column to another view, which on average mixes the views' P."""
    n_views, size = panels.shape
    before = np.empty(2 * n_views * LANES, np.float32)
    for offset in range(rows[0] * PANEL, rows[1] * PANEL, LANES):
        for view in range(n_views):
            vector = load(panels, view * size + offset)
            store(before, view * LANES, vector)
            store(before, (view + n_views) * LANES, vector)
        for view in range(n_views):
            total = splat(0)
            for shift in range(n_views - 1):
                mask = load(masks, shift * PANEL + offset % PANEL)
                total = multiply_add(mask, load(before, (view + n_views - shift) * LANES), total)
            store(panels, view * size + offset, total)


@kernel
def _spread(
    neighbors: np.ndarray,
    shares: np.ndarray,
    source: np.ndarray,
    signs: np.ndarray,
    windows: np.ndarray,
    amplitude: float,
    target: np.ndarray,
    rows: tuple[int, int],
) -> None:
    """Some rows of S X + amplitude G."""
    mode = flush_denormals()
    scale = splat(amplitude)
    for row in range(np.uintp(rows[0]), np.uintp(rows[1])):
        low, high = scale * load(signs, windows[row]), scale * load(signs, windows[row] + LANES)
        ahead = np.uintp(min(int(np.intp(row)) + _ROWS_AHEAD, len(neighbors) - 1))
        for k in range(neighbors.shape[1]):
            prefetch(source, neighbors[ahead, k] * PANEL)
            prefetch(source, neighbors[ahead, k] * PANEL + LANES)
            share, offset = splat(shares[row, k]), neighbors[row, k] * PANEL
            low = multiply_add(share, load(source, offset), low)
            high = multiply_add(share, load(source, offset + LANES), high)
        store(target, np.intp(row) * PANEL, low)
        store(target, np.intp(row) * PANEL + LANES, high)
    restore_denormals(mode)


@kernel
def _add_products(
    panel: np.ndarray, columns: np.ndarray, values: np.ndarray, rows: tuple[int, int]
) -> None:
    """Add the products of rows of X. The padding gets numbers too."""
    mode = flush_denormals()
    for row in range(np.uintp(rows[0]), np.uintp(rows[1])):
        low, high = load(panel, np.intp(row) * PANEL), load(panel, np.intp(row) * PANEL + LANES)
        ahead = np.uintp(min(int(np.intp(row)) + 1, len(columns) - 1))
        for slot in range(columns.shape[1]):
            prefetch(panel, columns[ahead, slot] * PANEL)
            prefetch(panel, columns[ahead, slot] * PANEL + LANES)
            offset = max(columns[row, slot], 0) * PANEL
            products = multiply_add(low, load(panel, offset), high * load(panel, offset + LANES))
            values[row, slot] += lane_sum(products)
    restore_denormals(mode)
