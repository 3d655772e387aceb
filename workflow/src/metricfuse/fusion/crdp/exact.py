"""The exact engine: cross diffusion on whole n x n status matrices, in float32."""

from collections.abc import Callable, Sequence
from math import comb

import numpy as np

from metricfuse._core.parallel import blocks, thread_count, thread_map
from metricfuse._core.simd import aligned_empty
from metricfuse.fusion.affinity import Graph
from metricfuse.fusion.crdp import kernels
from metricfuse.fusion.crdp.kernels import TILE, WIDTH
from metricfuse.fusion.crdp.row_order import shared_neighbor_order

# Builds a view's graph, with its weights in the n x n float32 array that it is lent.
GraphBuilder = Callable[[np.ndarray], Graph]
# The columns and the values of the entries in each row of S.
_KernelMatrix = tuple[np.ndarray, np.ndarray]

# The reciprocal of anything smaller overflows float32.
_SMALLEST_SUM = 1e-37
# Renumbering pays once a panel is much larger than the fastest cache, and is used many times.
_RENUMBER_FROM_SAMPLES = 2000
_RENUMBER_FROM_STEPS = 8
# With fewer samples, waking threads takes longer than they save.
_THREADS_FROM_SAMPLES = 640
_FLOATS_PER_BLOCK = 2**18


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
    engine = _Engine(n_samples, n_slots=max(n_views, 2))
    graphs = [engine.start(slot, build) for slot, build in enumerate(builders)]
    is_renumbered = n_samples >= _RENUMBER_FROM_SAMPLES and n_iter >= _RENUMBER_FROM_STEPS
    if is_renumbered:
        order = shared_neighbor_order([neighbors for neighbors, _ in graphs])
        places = np.argsort(order)
        graphs = [(places[neighbors[order]], shares[order]) for neighbors, shares in graphs]
        for slot in range(n_views):
            engine.reorder(slot, order)
    kernel_matrices = [engine.padded(*graph) for graph in graphs]
    del graphs

    trace = np.empty(n_iter)
    # Equation 7 for one pair of finished matrices is summed while the second is written.
    compares_in_passing = n_views <= 2 and not half_diagonal
    if n_views > 2 and n_iter:
        engine.compare(mix=True)
    for step in range(n_iter):
        for view, kernel_matrix in enumerate(kernel_matrices):
            # Two views need no mixing: they trade slots at each step.
            target = (view + step + 1) % 2 if n_views <= 2 else view
            source = 1 - target if n_views == 1 else target
            rival = 1 - target if compares_in_passing and view == n_views - 1 else None
            trace[step] = engine.update(kernel_matrix, eta, source, target, rival)
            if half_diagonal:
                engine.halve(target)
        if not compares_in_passing:
            trace[step] = engine.compare(mix=n_views > 2 and step < n_iter - 1)

    result = n_iter % 2 if n_views == 1 else 0
    if n_views > 1:
        engine.average_into_first()
    if is_renumbered:
        engine.reorder(result, places)
    return engine.unpacked(result), trace


class _Engine:
    """The packed status matrices, each in a slot, and the threads that work on their panels."""

    def __init__(self, n_samples: int, n_slots: int) -> None:
        self.n = n_samples
        self.n_panels = -(-n_samples // WIDTH)
        packed_size = TILE * comb(self.n_panels + 1, 2)
        self.statuses = aligned_empty(n_slots * packed_size).reshape(n_slots, packed_size)
        self.scratch = aligned_empty(self.n_panels**2 * TILE)
        self.square = self.scratch[: n_samples**2].reshape(n_samples, n_samples)
        n_threads = min(thread_count(), self.n_panels) if n_samples >= _THREADS_FROM_SAMPLES else 1
        self.buffers = [aligned_empty((self.n_panels + 1) * TILE) for _ in range(n_threads)]

    def start(self, slot: int, build: GraphBuilder) -> _KernelMatrix:
        """Store a view's first status matrix, and return its kernel matrix."""
        graph = build(self.square)
        halves = (0.5 / graph.degrees).astype(np.float32)
        self._run(kernels.pack, graph.weights, halves, self.statuses[slot])
        return graph.neighbors, graph.transitions()

    def padded(self, neighbors: np.ndarray, shares: np.ndarray) -> _KernelMatrix:
        """A kernel matrix as `update` takes it."""
        shape = (self.n_panels * WIDTH, neighbors.shape[1])
        # S is read once for each panel and competes with it for the cache, so it is kept small.
        columns = np.zeros(shape, np.uint16 if self.n <= 2**16 else np.uint32)
        values = np.zeros(shape, np.float32)
        columns[: self.n], values[: self.n] = neighbors, shares
        return columns, values

    def update(
        self, matrix: _KernelMatrix, eta: float, source: int, target: int, rival: int | None = None
    ) -> float:
        """Write S P S' + eta I, and return its mean distance from the slot `rival`, if given."""
        diagonal, gaps = np.zeros(self.n_panels * WIDTH, np.float32), np.empty(self.n_panels)
        diagonal[: self.n] = eta
        after = self.statuses[target]
        other = after[:0] if rival is None else self.statuses[rival]
        self._run(kernels.multiply_left, *matrix, self.statuses[source], self.scratch)
        self._run(kernels.multiply_right, *matrix, self.scratch, diagonal, after, other, gaps)
        return gaps.sum() / self.n**2

    def reorder(self, slot: int, order: np.ndarray) -> None:
        """Take the rows and columns in the given order: an update by a permutation matrix."""
        self.update(self.padded(order[:, None], np.ones((self.n, 1))), 0, slot, slot)

    def halve(self, slot: int) -> None:
        sums = np.empty(self.n_panels * WIDTH)
        self._run(kernels.off_diagonal_sums, self.statuses[slot], sums)
        quarters = (0.25 / np.where(sums > _SMALLEST_SUM, sums, 1)).astype(np.float32)
        self._run(lambda queue, _: kernels.halve(quarters, self.n, self.statuses[slot], queue))

    def compare(self, mix: bool) -> float:
        """Equation 7, averaged over pairs of slots. `mix` then gives each the others' mean."""
        gaps = np.empty(self.n_panels)
        self._run(kernels.compare_and_mix, self.statuses, mix, gaps)
        return gaps.sum() / (self.n**2 * comb(len(self.statuses), 2))

    def average_into_first(self) -> None:
        def average(part: slice) -> None:
            total, *others = self.statuses[:, part]
            for other in others:
                total += other
            total /= len(self.statuses)

        thread_map(average, blocks(self.statuses.shape[1], _FLOATS_PER_BLOCK))

    def unpacked(self, slot: int) -> np.ndarray:
        """A slot as an n x n array, which the next use of the engine would overwrite."""
        self._run(kernels.unpack, self.statuses[slot], self.square)
        return self.square

    def _run(self, work: Callable[..., None], *arguments: object) -> None:
        """Threads take panels as they become free, so a delayed one holds up no other."""
        queue = np.zeros(1, np.intp)
        if len(self.buffers) == 1:
            work(*arguments, queue, self.buffers[0])
        else:
            thread_map(lambda buffer: work(*arguments, queue, buffer), self.buffers)
