"""AdaAM's affinity Δ = PPᵀ, sparsified and applied tile by tile."""

import numpy as np
from threadpoolctl import threadpool_limits

from metricfuse._core.parallel import blocks, thread_map
from metricfuse._core.sharing import shared
from metricfuse.projection.kernels import add_kept_entries
from metricfuse.projection.scatter import Scatter, weighted_gram

_TILE = 128
_ROWS_RANKED_AT_ONCE = 16
_MAX_TASKS = 64
_SAMPLES_FOR_OVERALL_CUTOFF = 1024
# Relative differences below this are put down to rounding.
_ROUNDING = 1e-9


@shared(2)  # The first round is the same for any neighbour graph.
def cosine_affinity(points: np.ndarray, embedding: np.ndarray, per_row: int) -> Scatter:
    """Δ from the cosines between rows of P, an orthonormal basis of `embedding`.

    A row keeps its `per_row` largest positive entries, and any other that is among the largest
    n · `per_row` of the whole matrix.
    """
    basis = _orthonormal_basis(embedding)
    lengths = np.linalg.norm(basis, axis=1, keepdims=True)
    # A sample at the centre has no direction.
    basis /= np.where(lengths > _ROUNDING * lengths.max(), lengths, np.inf)
    overall = _overall_cutoff(basis, per_row, by_magnitude=False)
    cutoffs = np.minimum(_row_cutoffs(basis, per_row), overall)
    # Lowered so that entries tied at a cutoff all stay.
    cutoffs = np.maximum(cutoffs - _ROUNDING, _ROUNDING)
    edges, degrees = _apply(points, basis, cutoffs, by_magnitude=False)
    return Scatter(edges, weighted_gram(points, degrees), degrees.sum())


def literal_affinity(points: np.ndarray, embedding: np.ndarray, per_row: int) -> np.ndarray:
    """XᵀΔX, where Δ keeps about n · `per_row` entries of PPᵀ, the largest in magnitude."""
    basis = _orthonormal_basis(embedding)
    cutoff = (1 - _ROUNDING) * _overall_cutoff(basis, per_row, by_magnitude=True)
    edges, _ = _apply(points, basis, np.full(len(points), cutoff), by_magnitude=True)
    diagonal = np.einsum("ij,ij->i", basis, basis)
    return edges + weighted_gram(points, diagonal * (diagonal > cutoff))


def _orthonormal_basis(embedding: np.ndarray) -> np.ndarray:
    """PPᵀ is the same for every such basis, so QR can stand in for the singular vectors."""
    return np.ascontiguousarray(np.linalg.qr(embedding).Q)


def _overall_cutoff(basis: np.ndarray, per_row: int, *, by_magnitude: bool) -> float:
    """The value that `per_row` entries a row reach on average, judged on evenly spaced samples."""
    n = len(basis)
    size = min(n, _SAMPLES_FOR_OVERALL_CUTOFF)
    chosen = basis[np.arange(size) * n // size]
    entries = np.concatenate([chosen[:row] @ chosen[row] for row in range(1, size)])
    kept = max(1, round(len(entries) * per_row / (n - 1)))
    return float(np.partition(np.abs(entries) if by_magnitude else entries, -kept)[-kept])


def _row_cutoffs(basis: np.ndarray, per_row: int) -> np.ndarray:
    """The `per_row`-th largest entry of each row, off the diagonal."""
    transposed = np.ascontiguousarray(basis.T)

    def rank(rows: slice) -> np.ndarray:
        entries = basis[rows] @ transposed
        np.fill_diagonal(entries[:, rows], -np.inf)
        entries.partition(-per_row, axis=1)
        return entries[:, -per_row].copy()

    with threadpool_limits(1, user_api="blas"):
        return np.concatenate(thread_map(rank, blocks(len(basis), _ROWS_RANKED_AT_ONCE)))


def _apply(
    points: np.ndarray, basis: np.ndarray, cutoffs: np.ndarray, *, by_magnitude: bool
) -> tuple[np.ndarray, np.ndarray]:
    """XᵀΔX and the degrees of Δ, leaving out its diagonal."""
    tiles = blocks(len(points), _TILE)
    upper_sums = np.zeros_like(points)

    # Each task returns n degrees, so there are few, each with long and short rows of tiles.
    def apply_rows(task: int) -> np.ndarray:
        degrees = np.zeros(len(points))
        for first in range(task, len(tiles), _MAX_TASKS):
            rows = tiles[first]
            sums = upper_sums[rows]
            for columns in tiles[first:]:
                tile = basis[rows] @ basis[columns].T
                add_kept_entries(
                    tile, rows.start, columns.start, cutoffs, by_magnitude, points, sums, degrees
                )
        return degrees

    with threadpool_limits(1, user_api="blas"):
        degrees = np.sum(thread_map(apply_rows, range(min(len(tiles), _MAX_TASKS))), axis=0)
    upper = points.T @ upper_sums
    return upper + upper.T, degrees
