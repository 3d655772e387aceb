"""Denoise a wide view by its principal components. A sparse view stays sparse throughout."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import linalg, sparse

from metricfuse._core.arrays import Matrix, dense, extremes, stored_values
from metricfuse._core.parallel import blocks, one_blas_thread, thread_map
from metricfuse.data.lists import LIST_LENGTH
from metricfuse.data.view import FeatureView
from metricfuse.graph.agreement import agreement
from metricfuse.graph.eigensolver import inner_products, leading_pairs
from metricfuse.graph.evidence import rank_evidence
from metricfuse.graph.products import empty_block, product
from metricfuse.neighbors.search import search

DEFAULT_COMPONENTS = 50
_MAX_GRAM = 2000
_FOLLOWS_DEPTH = 0.75
_MAX_DEPTH_RANK = 5
# As a share of the median length. A sample near the mean has no direction of its own.
_ANCHOR = 0.5
_MIN_GAIN = 0.25
_MAX_JUDGED = 2000
# Larger views, and their halves, are fitted in turn to save memory.
MAX_VALUES_SIDE_BY_SIDE = 2 * 10**7


@dataclass(frozen=True, eq=False)
class Reduction:
    count: int  # as it was asked for
    means: np.ndarray
    basis: np.ndarray  # features x components
    anchor: float  # a last, constant column, so that the cosine does not ignore length altogether
    # For each component, a new sample's score as a share of what it would be, had it been fitted.
    gains: np.ndarray | None = None

    def apply(self, scaled: Matrix) -> np.ndarray:
        # In float64, so that identical samples round to identical scores.
        basis = self.basis.astype(float)
        scores = scaled @ basis - self.means @ basis
        return np.column_stack([scores, np.full(len(scores), self.anchor)])

    def as_if_fitted(self, scores: np.ndarray) -> np.ndarray:
        """New samples lie nearer to the mean than fitted ones, and so nearer to common kinds."""
        return (
            scores if self.gains is None else scores / np.append(self.gains, 1).astype(scores.dtype)
        )


def fit_reduction(scaled: Matrix, count: int, depth: np.ndarray | None) -> tuple[Reduction, int]:
    """Also returns the number of components that were dropped because they follow `depth`.

    The first component that is left out stands for the noise, and its variance is taken from all.
    """
    n, width = scaled.shape
    means = scaled.sum(axis=0, dtype=float) / n
    variances, axes, scores = _principal_axes(scaled, means, min(count + 1, n, width))
    noise = variances[count] if len(variances) > count else 0
    shrinkage = np.sqrt(1 - np.divide(noise, variances, where=variances > 0, out=variances * 0))
    is_kept = (np.arange(len(variances)) < count) & (variances > 1e-9 * variances[0])
    is_depth = np.zeros(len(variances), bool)
    if depth is not None and depth.std() > 0 and is_kept.sum() > _MAX_DEPTH_RANK:
        correlations = np.corrcoef(depth, scores[:, :_MAX_DEPTH_RANK].T)[0, 1:]
        is_depth[:_MAX_DEPTH_RANK] = np.abs(correlations) > _FOLLOWS_DEPTH
    is_kept &= ~is_depth
    # Where all variances are equal, none is noise.
    shrinkage = shrinkage[is_kept] if shrinkage[0] > 1e-2 else np.ones(is_kept.sum())
    length = float(np.median(np.linalg.norm(scores[:, is_kept] * shrinkage, axis=1))) or 1.0
    basis = (axes[:, is_kept] * shrinkage).astype(np.float32)
    gains = _gains(scaled, means, scores[:, :count])[is_kept[:count]]
    return Reduction(count, means, basis, _ANCHOR * length, gains), int(is_depth.sum())


def _gains(scaled: Matrix, means: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """An axis leans towards the noise of each fitted sample, which inflates that sample's score.

    It matters where features outnumber samples (Lee, Zou and Wright, 2010).
    """
    n, values = len(scores), stored_values(scaled).ravel()
    with np.errstate(all="ignore"):
        explained = np.square(scores).sum(axis=0)
        total = np.einsum("i,i", values, values, dtype=float) - n * np.square(means).sum()
        gains = 1 - (total - explained.sum()) / n / explained
    return np.nan_to_num(gains, nan=1).clip(_MIN_GAIN, 1)


def reliability(scaled: Matrix, count: int, depth: np.ndarray | None) -> float:
    """How far two halves of the features, each reduced alone, agree on the samples' neighbours.

    PCA makes even noise look smooth, but cannot make two halves of it agree.
    """
    scaled, depth = scaled[:_MAX_JUDGED], None if depth is None else depth[:_MAX_JUDGED]
    n, width = scaled.shape
    order = np.random.default_rng(0).permutation(width)

    def lists_of(half: np.ndarray) -> np.ndarray:
        part = scaled[:, np.sort(half)]
        reduction, _ = fit_reduction(part, min(count, len(half) - 1), depth)
        return search(FeatureView(reduction.apply(part), metric="cosine")).positions

    each: Any = thread_map if stored_values(scaled).size <= MAX_VALUES_SIDE_BY_SIDE else map
    with one_blas_thread():
        lists = list(each(lists_of, [order[::2], order[1::2]]))
    return float(agreement(lists, rank_evidence(LIST_LENGTH, LIST_LENGTH, n)).correlations[0, 1])


def principal_scores(matrix: Matrix, count: int) -> np.ndarray:
    means = matrix.sum(axis=0, dtype=float) / matrix.shape[0]
    return _principal_axes(matrix, means, min(count, *matrix.shape))[2]


def classical_scaling(distances: np.ndarray, dimensions: int) -> np.ndarray:
    """From each sample's distances to the first ones."""
    count = distances.shape[1]
    squares = (distances / (distances.max() or 1)).astype(float) ** 2
    squares -= squares[:count].mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    values, axes = linalg.eigh(-(squares[:count] + squares[:count].T) / 4)
    is_kept = values > max(values[-min(dimensions, count)], 1e-6 * values[-1], 0)
    points = squares @ (axes[:, is_kept] / np.sqrt(values[is_kept]))
    return points - points.mean(axis=0) if is_kept.any() else np.zeros((len(points), 1))


def _principal_axes(
    scaled: Matrix, means: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Relative variances, axes of unit length, and scores. The smaller side is decomposed."""
    n, width = scaled.shape
    size = float(np.abs(extremes(scaled)).max()) or 1.0
    is_tall, side = n >= width, min(n, width)
    forth, back, gram = _products(scaled, means, size, is_tall)
    operator = gram or (lambda block: back(forth(block)) if is_tall else forth(back(block)))

    probe = _block(np.random.default_rng(0).standard_normal((side, 16)))
    for _ in range(8):
        probe = operator(probe)
        lengths = np.linalg.norm(probe, axis=0)
        probe /= np.maximum(lengths, 1e-30)
    top = np.float32(1.05 * lengths.max() or 1)
    variances, vectors = leading_pairs(lambda block: operator(block) / top, side, count, 0)
    axes = vectors if is_tall else back(_block(vectors))[:, :count]
    axes = axes / np.linalg.norm(axes, axis=0).clip(1e-30)
    return variances.clip(0), axes, forth(_block(axes))[:, :count] * np.float64(size)


_Product = Callable[[np.ndarray], np.ndarray]


def _products(
    scaled: Matrix, means: np.ndarray, size: float, is_tall: bool
) -> tuple[_Product, _Product, _Product | None]:
    """Multiply by the centred matrix, by its transpose, and if that is cheap by their product."""
    if sparse.issparse(scaled) and 10 * scaled.nnz < np.prod(scaled.shape, dtype=float):
        rows, centre = (scaled / size).astype(np.float32), (means / size).astype(np.float32)
        columns = rows.T.tocsr()

        def back(block: np.ndarray) -> np.ndarray:
            return product(columns, block) - np.outer(centre, block.sum(axis=0))

        return lambda x: product(rows, x) - np.einsum("i,ij->j", centre, x), back, None
    centred = np.empty(scaled.shape, np.float32)

    def fill(part: slice) -> None:
        np.divide(dense(scaled[part]) - means, size, out=centred[part], casting="same_kind")

    thread_map(fill, blocks(len(centred), max(2**17 // len(means), 16)))
    gram = None
    if min(centred.shape) <= _MAX_GRAM:
        tall = centred if is_tall else centred.T
        gram = partial(_times, inner_products(tall, tall).astype(np.float32))
    return partial(_times, centred), partial(_times, centred.T), gram


def _times(matrix: np.ndarray, block: np.ndarray) -> np.ndarray:
    with one_blas_thread():
        parts = np.array_split(matrix, max(matrix.size >> 22, 1))
        return np.vstack(thread_map(lambda part: part @ block, parts))


def _block(vectors: np.ndarray) -> np.ndarray:
    block = empty_block(*vectors.shape)
    block[:, : vectors.shape[1]], block[:, vectors.shape[1] :] = vectors, 0
    return block
