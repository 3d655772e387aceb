"""The start of similarity network fusion: a view's affinities, status matrix and kernel."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from metricfuse._core.parallel import thread_map
from metricfuse.distances.pairwise import DistanceRows
from metricfuse.fusion import snf_kernels
from metricfuse.fusion.affinity import Graph, local_scales, row_blocks

# Returns a new float64 array with some rows of a symmetric matrix, which is never held whole.
AffinityRows = Callable[[slice], np.ndarray]


@dataclass(frozen=True)
class _StatusGraph(Graph):
    """A graph whose kernel rows may differ in length, and are padded with zero shares."""

    shares: np.ndarray

    def transitions(self) -> np.ndarray:
        return self.shares


def normal_affinities(
    distances: np.ndarray | DistanceRows, n_neighbors: int, mu: float
) -> AffinityRows:
    """The normal density of d_ij with deviation mu (m_i + m_j + d_ij) / 3, up to a factor."""
    scales = local_scales(distances, n_neighbors)

    def affinities(rows: slice) -> np.ndarray:
        block = distances[rows]
        exponents, heights = np.empty((2, *block.shape))
        snf_kernels.normal_terms(block, rows.start, scales, float(mu), exponents, heights)
        return np.multiply(np.exp(exponents, out=exponents), heights, out=exponents)

    return affinities


def symmetric_affinities(weights: np.ndarray) -> AffinityRows:
    """W + W', without the negative entries that rounding may have left."""
    return lambda rows: np.add(weights[rows], weights[:, rows].T, dtype=np.float64).clip(min=0)


def status_graph(
    affinities: AffinityRows, n_neighbors: int, half_diagonal: bool, out: np.ndarray
) -> Graph:
    """Normalise symmetric affinities, and keep the largest of each row.

    Unlike cross diffusion, SNF picks neighbours after the status matrix is made symmetric.
    """
    n = len(out)
    normalise = _normaliser(affinities, n, half_diagonal, np.float64)

    def largest(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        block = out[rows] = normalise(rows)
        return snf_kernels.kernel_rows(block, n_neighbors, not half_diagonal)

    kept = thread_map(largest, row_blocks(n))
    neighbors = np.zeros((n, max(columns.shape[1] for columns, _ in kept)), np.int32)
    shares = np.zeros(neighbors.shape)
    for rows, (columns, values) in zip(row_blocks(n), kept, strict=True):
        neighbors[rows, : columns.shape[1]] = columns
        shares[rows, : columns.shape[1]] = values / values.sum(axis=1, keepdims=True)
    return _StatusGraph(out, np.ones(n), neighbors, shares)


def normalise(matrix: np.ndarray, half_diagonal: bool) -> None:
    """Scale the rows of a symmetric matrix to sum to 1, and take the symmetric part, in place."""
    n = len(matrix)
    thread_map(_normaliser(matrix.__getitem__, n, half_diagonal, matrix.dtype), row_blocks(n))


def _normaliser(rows_of: AffinityRows, n: int, half_diagonal: bool, dtype: Any) -> AffinityRows:
    """Sum the rows, and return a function that normalises in place what `rows_of` gives."""

    def row_sums(rows: slice) -> np.ndarray:
        block = rows_of(rows)
        if half_diagonal:
            np.fill_diagonal(block[:, rows], 0)
        return block.sum(axis=1, dtype=np.float64)

    sums = np.concatenate(thread_map(row_sums, row_blocks(n)))
    is_alone = sums < np.finfo(dtype).tiny
    factors = (0.25 if half_diagonal else 0.5) / np.where(is_alone, 1, sums)

    def normalised(rows: slice) -> np.ndarray:
        block = rows_of(rows)
        corner = block[:, rows]
        if half_diagonal:
            # A tiny sum makes a factor that would overflow the diagonal.
            np.fill_diagonal(corner, 0)
        block *= factors[rows, None] + factors
        if half_diagonal:
            np.fill_diagonal(corner, 0.5)
        else:
            corner[is_alone[rows], is_alone[rows]] = 1
        return block

    return normalised
