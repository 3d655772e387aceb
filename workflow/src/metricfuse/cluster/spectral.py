"""The spectral embedding of a graph (Ng, Jordan and Weiss, 2001)."""

import warnings

import numpy as np
from scipy import sparse
from scipy.linalg import LinAlgError, eigh
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import lobpcg

from metricfuse._core.arrays import Matrix
from metricfuse._core.errors import InputError
from metricfuse.cluster.spectrum import leading_spectrum

# Up to this size a direct solver takes about a second.
_DIRECT_LIMIT = 2000


def spectral_embedding(affinity: Matrix, n_components: int, seed: int = 0) -> np.ndarray:
    """The leading eigenvectors of D^-1/2 W D^-1/2, with each row scaled to unit length.

    W is the symmetric part of `affinity` without its diagonal: cross diffusion piles weight
    there that says nothing about clusters. A sparse `affinity` stays sparse.
    """
    n = affinity.shape[0]
    if n_components > n:
        raise InputError(f"{n} samples cannot form {n_components} clusters")
    solve = _of_sparse if sparse.issparse(affinity) else _of_dense
    vectors = solve(affinity, n_components, seed)
    vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(n_components)])
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def _of_sparse(affinity: Matrix, count: int, seed: int) -> np.ndarray:
    """Only the `count` largest pieces are embedded: each has the largest eigenvalue, 1."""
    graph = sparse.csr_array(affinity + affinity.T, dtype=np.float64)
    graph = graph - sparse.diags_array(graph.diagonal())
    pieces = connected_components(graph, connection="strong")[1]
    sizes = np.bincount(pieces)
    largest = np.argsort(-sizes, kind="stable")[:count]
    core = np.flatnonzero(np.isin(pieces, largest[sizes[largest] > 1]))
    vectors = np.zeros((len(pieces), count))
    if len(core) < len(pieces):
        graph = graph[core][:, core]
    if len(core):
        found = leading_spectrum(graph, pieces[core], count, seed)[1]
        vectors[core, : found.shape[1]] = found
    return vectors


def _of_dense(affinity: np.ndarray, count: int, seed: int) -> np.ndarray:
    normalised = np.add(affinity, affinity.T, dtype=np.float64)
    np.fill_diagonal(normalised, 0)
    degrees = normalised.sum(axis=1)
    scales = 1 / np.sqrt(np.where(degrees > 0, degrees, 1))
    normalised *= scales
    normalised *= scales[:, None]
    return _leading_eigenvectors(normalised, count, seed)


def _leading_eigenvectors(matrix: np.ndarray, count: int, seed: int) -> np.ndarray:
    n = len(matrix)
    if n <= _DIRECT_LIMIT or count > n // 20:
        try:
            return eigh(matrix, subset_by_index=(n - count, n - 1))[1][:, ::-1]
        except LinAlgError:  # The solver for a subset can fail on repeated eigenvalues.
            return np.linalg.eigh(matrix)[1][:, ::-1][:, :count]
    # A graph in pieces repeats the eigenvalue 1, which stalls Lanczos but not a block method.
    # The spare vectors speed up the wanted ones, and need not converge themselves.
    start = np.random.default_rng(seed).normal(size=(n, count + max(count // 2, 5)))
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        values, vectors = lobpcg(matrix, start, tol=1e-6, maxiter=200)
    wanted = np.argsort(-values)[:count]
    values, vectors = values[wanted], vectors[:, wanted]
    residual = np.linalg.norm(matrix @ vectors - vectors * values, axis=0).max()
    if residual > 1e-4:
        warnings.warn(f"the spectral embedding is inexact (residual {residual:.1g})", stacklevel=3)
    return vectors
