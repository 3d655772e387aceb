"""The blocked estimators against their equations in plain float64 NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import make_blobs

from metricfuse.projection import heat_kernel, low_rank
from metricfuse.projection.adaam import AdaAM
from metricfuse.projection.lpp import LocalityPreservingProjection

TIED = 1e-9
SHAPES = pytest.mark.parametrize("shape", [(301, 12), (61, 150)], ids=["tall", "wide"])


@pytest.fixture(params=["usual tiles", "small tiles"])
def _tiles(request, monkeypatch):
    if request.param == "small tiles":
        monkeypatch.setattr(heat_kernel, "_TILE", 23)
        monkeypatch.setattr(low_rank, "_TILE", 13)
        monkeypatch.setattr(low_rank, "_MAX_TASKS", 3)


def centred_blobs(shape):
    samples = make_blobs(*shape, centers=4, cluster_std=6, random_state=0)[0]
    return samples - samples.mean(axis=0)


def dense_heat_kernel(X, k):
    distances = squareform(pdist(X))
    is_near = distances.argsort(axis=1).argsort(axis=1) <= k
    W = (is_near | is_near.T) * np.exp(-(distances**2) / (2 * pdist(X).mean() ** 2))
    np.fill_diagonal(W, 0)
    return W


def dense_lpp(X, graph, degrees, count, ridge):
    constraint = X.T @ np.diag(degrees) @ X
    constraint += ridge * np.trace(constraint) * np.eye(X.shape[1])
    vectors = linalg.eigh(X.T @ graph @ X, constraint)[1]
    return np.sqrt(degrees.sum()) * vectors[:, ::-1][:, :count]


def top_singular_vectors(X, count):
    return np.linalg.svd(X, full_matrices=False).U[:, :count]


def overall_cutoff(strengths, per_row):
    n = len(strengths)
    return np.sort(strengths[np.triu_indices(n, 1)])[-round(n * per_row / 2)]


def dense_cosine_adaam(X, c, k, sparsity, weight, ridge):
    W = dense_heat_kernel(X, k)
    embedding = X
    for divisor in (sparsity, 2 * sparsity):
        per_row = round(len(X) / (divisor * c))
        P = top_singular_vectors(embedding, c)
        P /= np.linalg.norm(P, axis=1, keepdims=True)
        delta = np.maximum(P @ P.T, 0)
        np.fill_diagonal(delta, 0)
        is_top_of_row = delta >= np.sort(delta, axis=1)[:, [-per_row]] - TIED
        delta *= is_top_of_row | (delta >= overall_cutoff(delta, per_row) - TIED)
        delta = (delta + delta.T) / 2
        graph = (1 - weight) * W / W.sum() + weight * delta / delta.sum()
        embedding = X @ dense_lpp(X, graph, graph.sum(axis=1), c, ridge)
    return embedding


def dense_literal_adaam(X, c, k, sparsity, ridge):
    def affinity(embedding, divisor):
        P = top_singular_vectors(embedding, c)
        delta = P @ P.T
        cutoff = overall_cutoff(abs(delta), round(len(X) / (divisor * c)))
        return delta * (abs(delta) >= (1 - TIED) * cutoff)

    X = X @ linalg.orth(X.T, rcond=1e-10)
    W = dense_heat_kernel(X, k)
    D = np.diag(W.sum(axis=1))
    A = linalg.eigh(X.T @ (D - W - affinity(X, sparsity)) @ X)[1][:, :c]
    return X @ dense_lpp(X, affinity(X @ A, 2 * sparsity) + D, W.sum(axis=1), c, ridge)


def assert_equal_up_to_signs(actual, expected):
    assert_allclose(actual * np.sign((actual * expected).sum(axis=0)), expected, atol=1e-6)


@SHAPES
@pytest.mark.usefixtures("_tiles")
@pytest.mark.parametrize(("sparsity", "weight", "ridge"), [(5, 0.9, 1e-6), (1, 0.3, 1e-2)])
def test_blocked_adaam_equals_the_dense_equations(shape, sparsity, weight, ridge):
    X = centred_blobs(shape)
    model = AdaAM(4, n_neighbors=7, sparsity=sparsity, affinity_weight=weight, ridge=ridge)
    expected = dense_cosine_adaam(X, 4, 7, sparsity, weight, ridge)
    assert_equal_up_to_signs(model.fit_transform(X + 5), expected)


@SHAPES
@pytest.mark.usefixtures("_tiles")
def test_the_literal_reading_equals_the_dense_equations(shape):
    X = centred_blobs(shape)
    model = AdaAM(4, n_neighbors=7, sparsity=2.5, ridge=0, reading="literal")
    assert_equal_up_to_signs(model.fit_transform(X + 5), dense_literal_adaam(X, 4, 7, 2.5, 0))


def test_a_cutoff_judged_on_some_samples_gives_nearly_the_dense_metric():
    X = centred_blobs((1500, 12))
    distances = pdist(AdaAM(4, n_neighbors=7).fit_transform(X))
    expected = pdist(dense_cosine_adaam(X, 4, 7, 5, 0.9, 1e-6))
    assert np.linalg.norm(distances - expected) < 0.01 * np.linalg.norm(expected)


@SHAPES
@pytest.mark.usefixtures("_tiles")
def test_lpp_solves_its_generalised_eigenproblem(shape):
    X = centred_blobs(shape)
    A = LocalityPreservingProjection(3, n_neighbors=6, ridge=0).fit(X + 5).components_.T
    W = dense_heat_kernel(X, 6)
    D = np.diag(W.sum(axis=1))
    roughness, constraint = X.T @ (D - W) @ X, X.T @ D @ X
    span = linalg.orth(X.T, rcond=1e-10)
    smallest = linalg.eigvalsh(span.T @ roughness @ span, span.T @ constraint @ span)[:3]
    assert_allclose(roughness @ A, constraint @ A * smallest, atol=1e-6)
    assert_allclose(np.linalg.norm(A, axis=0), np.sqrt(len(X)) / np.linalg.norm(X))


def test_the_number_of_threads_changes_nothing(monkeypatch):
    X = centred_blobs((700, 12))
    threaded = AdaAM(4).fit(X).components_
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    assert_array_equal(AdaAM(4).fit(X).components_, threaded)
