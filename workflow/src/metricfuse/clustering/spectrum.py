"""The leading eigenvectors of a sparse graph, and the number of clusters that they suggest."""

import warnings

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import ArpackError, eigsh, lobpcg
from threadpoolctl import threadpool_limits

from metricfuse.memory import require_memory

_DIRECT_LIMIT = 1000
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
        solved = [_solve(graph[rows][:, rows], min(wanted, len(rows)), seed) for rows in members]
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


def eigengaps(eigenvalues: np.ndarray) -> dict[int, float]:
    """The evidence for each number of clusters from 2 up: the step to the next eigenvalue.

    Steps are taken between powers of the Laplacian's eigenvalues. Plain steps keep growing along
    one unbroken cloud, and so cut it up; steps between square roots do not, but they let the one
    tightest group hide all others. The power lies midway.
    """
    steps = np.diff(np.maximum(1 - eigenvalues, 0) ** 0.75)
    return dict(enumerate(steps[1:].tolist(), start=2))


def _solve(graph: sparse.csr_array, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    n = graph.shape[0]
    if n == 1:
        return np.ones(1), np.ones((1, 1))
    scales = sparse.diags_array(graph.sum(axis=1) ** -0.5)
    matrix = (scales @ graph @ scales).tocsr()
    if n <= _DIRECT_LIMIT or count > n // 8:
        require_memory(4 * 8 * n**2, f"finding {count:,} clusters among {n:,} samples")
        # LAPACK's solver for a subset fails on the repeated eigenvalues of identical samples.
        values, vectors = np.linalg.eigh(matrix.toarray())
        return values[-count:], vectors[:, -count:].copy()
    random = np.random.default_rng(seed)
    try:
        start = random.normal(size=n)
        return eigsh(matrix, count, which="LA", v0=start, tol=1e-8, maxiter=_MOST_RESTARTS)
    except ArpackError:
        warnings.warn("the eigenvectors did not converge, so clusters are rough", stacklevel=2)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return lobpcg(matrix, random.normal(size=(n, count)), maxiter=_MOST_RESTARTS)
