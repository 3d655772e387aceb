"""The start of similarity network fusion: a view's affinities, status matrix and kernel."""

from dataclasses import dataclass

import numpy as np

from metricfuse.graph import kernels
from metricfuse.graph.affinity import Graph
from metricfuse.parallel import blocks, thread_map

_ROWS_PER_BLOCK = 32
_EPSILON = np.finfo(np.float64).eps
# Entries this close are tied. Those of identical samples differ by the rounding of distances.
_TIE = 1e-11


@dataclass(frozen=True)
class _StatusGraph(Graph):
    """A graph whose kernel rows may differ in length, and are padded with zero shares."""

    shares: np.ndarray

    def transitions(self) -> np.ndarray:
        return self.shares


def normal_affinities(distances: np.ndarray, n_neighbors: int, mu: float) -> np.ndarray:
    """The normal density of d_ij with deviation mu (m_i + m_j + d_ij) / 3, up to a factor."""
    n = len(distances)
    scales, affinities = np.empty(n), np.empty((n, n))
    row_blocks = blocks(n, _ROWS_PER_BLOCK)
    thread_map(
        lambda rows: kernels.local_scales(distances, rows.start, rows.stop, n_neighbors, scales),
        row_blocks,
    )
    scales += _EPSILON

    def fill(rows: slice) -> None:
        block = distances[rows].astype(np.float64)
        np.fill_diagonal(block[:, rows], 0)
        deviations = mu * ((scales[rows, None] + scales + block) / 3 + _EPSILON)
        affinities[rows] = np.exp(-0.5 * (block / deviations) ** 2) / deviations

    thread_map(fill, row_blocks)
    return affinities


def status_graph(
    affinities: np.ndarray, n_neighbors: int, half_diagonal: bool, out: np.ndarray
) -> Graph:
    """Normalise symmetric float64 affinities in place, and keep the largest of each row.

    Unlike cross diffusion, SNF picks neighbours after the status matrix is made symmetric.
    """
    normalise(affinities, half_diagonal)
    out[:] = affinities

    def largest(rows: slice) -> list[np.ndarray]:
        return [_largest(row, n_neighbors, keep_ties=not half_diagonal) for row in affinities[rows]]

    n = len(affinities)
    kept = [row for block in thread_map(largest, blocks(n, _ROWS_PER_BLOCK)) for row in block]
    neighbors = np.zeros((n, max(map(len, kept))), np.int32)
    shares = np.zeros(neighbors.shape)
    for sample, columns in enumerate(kept):
        weights = affinities[sample, columns]
        neighbors[sample, : len(columns)] = columns
        shares[sample, : len(columns)] = weights / weights.sum()
    return _StatusGraph(out, np.ones(n), neighbors, shares)


def normalise(matrix: np.ndarray, half_diagonal: bool) -> None:
    """Scale the rows of a symmetric matrix to sum to 1, and take the symmetric part, in place."""
    if half_diagonal:
        np.fill_diagonal(matrix, 0)
    sums = matrix.sum(axis=1, dtype=np.float64)
    is_alone = sums < np.finfo(matrix.dtype).tiny
    factors = (0.25 if half_diagonal else 0.5) / np.where(is_alone, 1, sums)

    def scale(rows: slice) -> None:
        matrix[rows] *= factors[rows, None] + factors

    thread_map(scale, blocks(len(matrix), _ROWS_PER_BLOCK))
    if half_diagonal:
        np.fill_diagonal(matrix, 0.5)
    else:
        matrix[is_alone, is_alone] = 1


def _largest(row: np.ndarray, count: int, keep_ties: bool) -> np.ndarray:
    """snfpy keeps all that tie for the last place; snf2 keeps the last of them."""
    threshold = np.partition(row, -count)[-count]
    columns = np.flatnonzero(row > threshold * (1 - _TIE))
    surplus = len(columns) - count
    if keep_ties or surplus <= 0:
        return columns
    tied = np.flatnonzero(row[columns] <= threshold * (1 + _TIE))
    return np.delete(columns, tied[:surplus])
