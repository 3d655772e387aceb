"""Leading eigenvectors of an operator, many at once, in float32.

Lanczos iteration reads the matrix once for each vector and step, on one thread. Here one reading
serves a whole block of vectors, which a Chebyshev polynomial turns towards the leading ones.
It is written here because SciPy's solvers leave the products to BLAS, whose rounding, and with it
every later result, depends on the number of threads.
"""

from collections.abc import Callable
from inspect import signature
from typing import Any

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import eigsh

from metricfuse._core.memory import require_memory
from metricfuse._core.messages import warn
from metricfuse._core.parallel import blocks, one_blas_thread, thread_map
from metricfuse._core.simd import LANES
from metricfuse.graph.products import empty_block

# Multiplies a block of vectors by a symmetric matrix with eigenvalues from 0 to 1.
Operator = Callable[[np.ndarray], np.ndarray]

_MAX_DIRECT, _MAX_DIRECT_IF_PRECISE = 500, 2000
_ROWS_PER_BLOCK = 4096
_MIN_SPARE = 4
_TOLERANCE = 2e-3
# Small values are held tighter, since their ratios may choose the number of clusters.
_RELATIVE_TOLERANCE, _MIN_TOLERANCE = 0.05, 2e-4
_ROUGH = 2e-2
_MAX_PRODUCTS = 200
_HIGHEST_DEGREE = 16
# A filter that favoured one direction more than this would drown the others in float32.
_MAX_GAIN = 200


def inner_products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """first.T @ second, summed in float64 and alike on any number of threads."""
    with one_blas_thread():
        parts = thread_map(lambda rows: first[rows].T @ second[rows], _rows_of(first))
    return np.array(parts, np.float64).sum(axis=0)


def leading_pairs(
    operator: Operator, n: int, count: int, seed: int, *, precise: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues, falling, and their vectors in columns."""
    if n <= (_MAX_DIRECT_IF_PRECISE if precise else _MAX_DIRECT) or count > n // 8:
        return _direct(operator, n, count)
    width = count + max(count // 10, _MIN_SPARE)
    require_memory(4 * 4 * n * (width + LANES), f"finding {count:,} eigenvectors of {n:,} samples")
    vectors = empty_block(n, width)
    np.random.default_rng(seed).standard_normal(dtype=np.float32, out=vectors)
    products = 0
    while True:
        images = operator(vectors)
        values, residuals = _rotate(vectors, images)
        tolerances = np.clip(_RELATIVE_TOLERANCE * values, _MIN_TOLERANCE, _TOLERANCE)
        tolerances = _MIN_TOLERANCE if precise else tolerances
        if (residuals < tolerances)[:count].all() or products >= _MAX_PRODUCTS:
            break
        # A span that ends at the block's last value is damped. To bound the gain it may start
        # below 0, but it must not end higher, or the filter would erase wanted vectors.
        edge = float(np.clip(values[-1], 0, 0.999))
        radius = max(edge / 2, 1 / _MAX_GAIN)
        scale, shift = 1 / radius, 1 - edge / radius
        degree = int(np.clip(np.arccosh(_MAX_GAIN) / np.arccosh(scale + shift), 1, _HIGHEST_DEGREE))
        _combine(images, scale, vectors, shift, vectors, 0)
        for _ in range(degree - 1):
            following = _combine(operator(images), 2 * scale, images, 2 * shift, vectors, -1)
            vectors, images = images, following
        vectors = images
        products += degree
    if residuals[:count].max() > _ROUGH:
        warn("the eigenvectors did not converge, so clusters are rough")
    return values[:count], vectors[:, :count]


def _direct(operator: Operator, n: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    require_memory(5 * 8 * n**2, f"finding {count:,} eigenvectors of {n:,} samples")
    identity = empty_block(n, n)
    identity[:] = np.eye(*identity.shape, dtype=np.float32)
    matrix = operator(identity)[:, :n].astype(np.float64)
    # LAPACK's solver for a subset fails on the repeated eigenvalues of identical samples.
    with one_blas_thread():
        values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], vectors[:, ::-1][:, :count].copy()


def _rotate(vectors: np.ndarray, images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Turn both in place into the best estimates within their span. Returns values and errors."""
    gram = inner_products(vectors, vectors)
    gram += 1e-7 * np.diag(gram.diagonal())
    with one_blas_thread():
        values, rotation = linalg.eigh(inner_products(vectors, images), gram)
        values, rotation = values[::-1], np.ascontiguousarray(rotation[:, ::-1], np.float32)

        def turn(rows: slice) -> np.ndarray:
            vectors[rows], images[rows] = vectors[rows] @ rotation, images[rows] @ rotation
            return ((images[rows] - vectors[rows] * values.astype(np.float32)) ** 2).sum(axis=0)

        return values, np.sqrt(np.sum(thread_map(turn, _rows_of(vectors)), axis=0))


def _combine(
    x: np.ndarray, a: float, y: np.ndarray, b: float, z: np.ndarray, c: float
) -> np.ndarray:
    """Overwrite x with ax + by + cz."""

    def fill(rows: slice) -> None:
        x[rows] = a * x[rows] + b * y[rows] + c * z[rows]

    thread_map(fill, blocks(len(x), _ROWS_PER_BLOCK // 4))
    return x


def _rows_of(block: np.ndarray) -> list[slice]:
    return blocks(len(block), _ROWS_PER_BLOCK)


def lanczos(operator: Any, count: int, **settings: Any) -> tuple[np.ndarray, np.ndarray]:
    """ARPACK in float64, for the baselines whose definitions need exact eigenvalues."""
    random = np.random.default_rng(0)
    start = random.standard_normal(operator.shape[0])
    # From SciPy 1.17 on, a restart draws from this generator.
    settings |= {"rng": random} if "rng" in signature(eigsh).parameters else {}
    return eigsh(operator, count, v0=start, **settings)
