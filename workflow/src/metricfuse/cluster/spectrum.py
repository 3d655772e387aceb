"""The leading eigenvectors of a sparse graph, and the number of clusters that they suggest."""

import warnings
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import ArpackError, eigsh, lobpcg
from threadpoolctl import threadpool_limits

from metricfuse._core.memory import require_memory
from metricfuse.cluster.subspace import leading_pairs
from metricfuse.neighbors.products import product

_DIRECT_LIMIT = 1000
MOST_FOR_LANCZOS = 12_000
_MOST_RESTARTS = 200


def leading_spectrum(
    graph: sparse.csr_array, pieces: np.ndarray, count: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues of D^-1/2 W D^-1/2, and their vectors in columns.

    Each connected piece is solved alone: together they repeat the eigenvalue 1, which Lanczos
    iteration misses or stalls on.
    """
    members = [np.flatnonzero(pieces == piece) for piece in np.unique(pieces)]
    # Every other piece takes one of the places with its own eigenvalue 1.
    wanted = max(count - len(members) + 1, 1)
    with threadpool_limits(1):  # Rounding varies with the number of threads.
        solved = [_solve(among(graph, rows), min(wanted, len(rows)), seed) for rows in members]
    candidates = [
        (value, rows, vector)
        for rows, (values, vectors) in zip(members, solved, strict=True)
        for value, vector in zip(values, vectors.T, strict=True)
    ]
    chosen = sorted(candidates, key=lambda candidate: -candidate[0])[:count]
    embedding = np.zeros((graph.shape[0], len(chosen)))
    for column, (_, rows, vector) in enumerate(chosen):
        embedding[rows, column] = vector
    return np.array([value for value, _, _ in chosen]), embedding


def among(graph: sparse.csr_array, rows: np.ndarray) -> sparse.csr_array:
    """The graph of only some samples, which are in ascending order."""
    return graph if len(rows) == graph.shape[0] else graph[rows][:, rows]


def eigengaps(eigenvalues: np.ndarray) -> dict[int, float]:
    """The evidence for each number of clusters from 2 up: the step to the next eigenvalue.

    Steps are taken between powers of the Laplacian's eigenvalues. Plain steps keep growing along
    one unbroken cloud, and so cut it up; steps between square roots do not, but they let the one
    tightest group hide all others. The power lies midway.
    """
    steps = np.diff(np.maximum(1 - eigenvalues, 0) ** 0.75)
    return dict(enumerate(steps[1:].tolist(), start=2))


def normalised(graph: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    """D^-1/2 W D^-1/2, and the roots of D. A sample with no edge keeps an empty row."""
    roots = np.sqrt(graph.sum(axis=1))
    scales = 1 / np.where(roots > 0, roots, 1)
    values = graph.data * scales[graph.indices]
    values *= np.repeat(scales, np.diff(graph.indptr))
    return sparse.csr_array((values, graph.indices, graph.indptr), shape=graph.shape), roots


def suits_dense_solver(n: int, count: int) -> bool:
    return n <= _DIRECT_LIMIT or count > n // 8


def dense_pairs(matrix: sparse.csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues of a symmetric matrix, falling, and their vectors in columns."""
    n = matrix.shape[0]
    require_memory(4 * 8 * n**2, f"finding {count:,} clusters among {n:,} samples")
    # LAPACK's solver for a subset fails on the repeated eigenvalues of identical samples.
    with threadpool_limits(1):  # Rounding varies with the number of threads.
        values, vectors = np.linalg.eigh(matrix.toarray())
    return values[::-1][:count], vectors[:, ::-1][:, :count].copy()


def _solve(graph: sparse.csr_array, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    n = graph.shape[0]
    if n == 1:
        return np.ones(1), np.ones((1, 1))
    matrix = normalised(graph)[0]
    if suits_dense_solver(n, count):
        return dense_pairs(matrix, count)
    if n > MOST_FOR_LANCZOS:
        # Eigenvalues near -1 would outgrow the wanted ones.
        shifted = ((matrix.astype(np.float32) + sparse.eye_array(n, dtype=np.float32)) / 2).tocsr()
        del matrix
        values, vectors = leading_pairs(partial(product, shifted), n, count, seed)
        return 2 * values - 1, vectors
    random = np.random.default_rng(seed)
    try:
        start = random.normal(size=n)
        return eigsh(matrix, count, which="LA", v0=start, tol=1e-8, maxiter=_MOST_RESTARTS)
    except ArpackError:
        warnings.warn("the eigenvectors did not converge, so clusters are rough", stacklevel=2)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return lobpcg(matrix, random.normal(size=(n, count)), maxiter=_MOST_RESTARTS)
