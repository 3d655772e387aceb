"""The exact engine: cross diffusion on whole n x n status matrices, in float32."""

from collections.abc import Callable, Sequence
from math import comb

import numpy as np

from metricfuse.fusion import kernels
from metricfuse.graph.affinity import Graph
from metricfuse.parallel import thread_count, thread_map
from metricfuse.simd import LANES, aligned_empty

# Builds a view's graph, with its weights in the n x n float32 array that it is lent.
GraphBuilder = Callable[[np.ndarray], Graph]

# The kernels take the rows of S in groups of this size.
_GROUP = 8
# The reciprocal of anything smaller overflows float32.
_SMALLEST_SUM = 1e-37


def bytes_needed(n_samples: int, n_views: int) -> float:
    """Half a float32 matrix for each status, and a whole one for products and the result."""
    return 4 * n_samples**2 * (1 + max(n_views, 2) / 2)


def cross_diffuse(
    builders: Sequence[GraphBuilder],
    n_samples: int,
    eta: float,
    n_iter: int,
    *,
    half_diagonal: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """The fused affinity matrix, and equation 7 after each step.

    `half_diagonal` ends each update as SNF does: half of a row on the diagonal, half off it.
    """
    n_views = len(builders)
    # A single view takes turns between two slots, so that each step can be compared to the last.
    engine = _Engine(n_samples, n_slots=max(n_views, 2), half_diagonal=half_diagonal)
    kernel_matrices = [engine.start(slot, build) for slot, build in enumerate(builders)]
    trace = np.empty(n_iter)
    if n_views > 2 and n_iter:
        engine.compare(mix=True)
    for step in range(n_iter):
        if n_views == 1:
            engine.update(kernel_matrices[0], eta, source=step % 2, target=1 - step % 2)
        else:
            for view, kernel_matrix in enumerate(kernel_matrices):
                # Two views need no mixing: they trade slots at each step.
                slot = (view + step + 1) % 2 if n_views == 2 else view
                engine.update(kernel_matrix, eta, source=slot, target=slot)
        trace[step] = engine.compare(mix=n_views > 2 and step < n_iter - 1)
    return engine.mean_of([n_iter % 2] if n_views == 1 else range(n_views)), trace


class _Engine:
    """The packed status matrices, and the threads that work on their panels."""

    def __init__(self, n_samples: int, n_slots: int, half_diagonal: bool = False) -> None:
        self.n = n_samples
        self.half_diagonal = half_diagonal
        self.n_panels = -(-n_samples // LANES)
        packed_size = kernels.panel_start(self.n_panels, self.n_panels)
        self.statuses = aligned_empty(n_slots * packed_size).reshape(n_slots, packed_size)
        self.scratch = aligned_empty(self.n_panels**2 * kernels.TILE)
        self.square = self.scratch[: n_samples**2].reshape(n_samples, n_samples)
        # Panels are dealt out in turn because packed ones shrink from left to right.
        n_threads = min(thread_count(), self.n_panels)
        self.workers = [
            (
                np.arange(thread, self.n_panels, n_threads),
                aligned_empty((self.n_panels + 2) * kernels.TILE),
            )
            for thread in range(n_threads)
        ]

    def start(self, slot: int, build: GraphBuilder) -> tuple[np.ndarray, np.ndarray]:
        """Store a view's first status matrix, and return its kernel matrix for `update`."""
        graph = build(self.square)
        status = self.statuses[slot]
        self._run(lambda panels, _: kernels.pack(graph.weights, graph.degrees, panels, status))
        return (
            self._in_groups(graph.neighbors * LANES, np.uint32),
            self._in_groups(graph.transitions(), np.float32),
        )

    def update(
        self, kernel_matrix: tuple[np.ndarray, np.ndarray], eta: float, source: int, target: int
    ) -> None:
        before, after = self.statuses[source], self.statuses[target]
        self._run(
            lambda *worker: kernels.multiply_left(*kernel_matrix, before, *worker, self.scratch)
        )
        self._run(
            lambda *worker: kernels.multiply_right(
                *kernel_matrix, self.scratch, float(eta), self.n, *worker, after
            )
        )
        if self.half_diagonal:
            sums = np.empty(self.n_panels * LANES)
            self._run(lambda *worker: kernels.off_diagonal_sums(after, *worker, sums))
            quarters = (0.25 / np.where(sums > _SMALLEST_SUM, sums, 1)).astype(np.float32)
            self._run(lambda panels, _: kernels.halve(quarters, self.n, panels, after))

    def compare(self, mix: bool) -> float:
        """Equation 7, averaged over pairs of slots. `mix` then gives each the others' mean."""
        gaps = np.empty(self.n_panels)
        self._run(
            lambda panels, _: kernels.compare_and_mix(
                self.statuses, self.n_panels, mix, panels, gaps
            )
        )
        return gaps.sum() / (self.n**2 * comb(len(self.statuses), 2))

    def mean_of(self, slots: Sequence[int]) -> np.ndarray:
        """The mean of some slots as an n x n array. This uses up the engine."""
        total = self.statuses[slots[0]]
        for slot in slots[1:]:
            total += self.statuses[slot]
        total /= len(slots)
        self._run(lambda *worker: kernels.unpack(total, *worker, self.square))
        return self.square

    def _run(self, work: Callable[..., None]) -> None:
        thread_map(lambda worker: work(*worker), self.workers)

    def _in_groups(self, rows: np.ndarray, dtype: type) -> np.ndarray:
        """Pad n x K values with zero rows, and lay them out as (group, neighbour, row)."""
        padded = np.pad(rows, ((0, self.n_panels * LANES - self.n), (0, 0)))
        grouped = padded.reshape(-1, _GROUP, rows.shape[1]).transpose(0, 2, 1)
        return np.ascontiguousarray(grouped, dtype=dtype)
