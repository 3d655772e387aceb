"""The kernel against the paper's equations."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_digits

import equations
from metricfuse import CrossDiffusion, pairwise_distances
from metricfuse.evaluation.retrieval import retrieval_scores
from metricfuse.fusion.mean import mean_similarity
from view_sets import view_set


def random_views(n, n_views, seed=0):
    random = np.random.default_rng(seed)
    shared = random.normal(size=(n, 3))
    return [shared + 0.5 * random.normal(size=(n, 3)) for _ in range(n_views)]


def heat_kernels(views, k=20, mu=0.36):
    return [equations.heat_kernel(equations.distances(x, x, "l2"), k, mu) for x in views]


def assert_agrees(result, expected):
    largest_off_diagonal = (expected - np.diag(expected.diagonal())).max()
    assert np.abs(result - expected).max() <= 1e-4 * largest_off_diagonal


@pytest.mark.parametrize("n", [23, 64, 97, 257, 403])
@pytest.mark.parametrize("n_views", [1, 2, 3, 4])
def test_agrees_with_the_equations(n, n_views):
    views = random_views(n, n_views, seed=n)
    expected, trace = equations.cross_diffusion(heat_kernels(views))
    fitted = CrossDiffusion().fit(views)
    assert_agrees(fitted.affinity_, expected)
    np.testing.assert_allclose(fitted.convergence_, trace, rtol=1e-4)
    assert (fitted.affinity_ == fitted.affinity_.T).all()


@pytest.mark.parametrize("seed", range(25))
def test_agrees_for_random_settings(seed):
    random = np.random.default_rng(seed)
    n, n_views, steps = random.integers((4, 1, 0), (90, 6, 8))
    k, mu, eta = random.integers(2, n), random.uniform(0.2, 3), random.choice([0, 0.3, 2])
    views = random_views(n, n_views, seed)
    expected, trace = equations.cross_diffusion(heat_kernels(views, k, mu), k, eta, steps)
    fitted = CrossDiffusion(k, mu, eta, steps).fit(views)
    assert_agrees(fitted.affinity_, expected)
    np.testing.assert_allclose(fitted.convergence_, trace, rtol=1e-3, atol=1e-8)


def test_small_entries_keep_their_digits():
    """Distant results are ranked by entries far below the largest."""
    views = [np.arange(300.0)[:, None] + x[:, :1] for x in random_views(300, 3)]
    expected, _ = equations.cross_diffusion(heat_kernels(views, 4), 4, steps=3)
    result = CrossDiffusion(4, n_iter=3).fit(views).affinity_
    assert ((expected > 1e-25) & (expected < 1e-12)).sum() > 1000
    np.testing.assert_allclose(result, expected, rtol=1e-3, atol=1e-30)


@pytest.mark.parametrize("n_views", [1, 2, 4])
def test_permuting_samples_permutes_the_result(n_views):
    views = random_views(211, n_views)
    order = np.random.default_rng(1).permutation(211)
    result = CrossDiffusion().fit(views).affinity_
    permuted = CrossDiffusion().fit([view[order] for view in views]).affinity_
    np.testing.assert_allclose(permuted, result[np.ix_(order, order)], rtol=1e-4)


def test_features_distances_and_similarities_can_be_mixed():
    a, b, c = random_views(75, 3)
    views = [sparse.csr_array(a), pairwise_distances(b) * 1e3, heat_kernels([c])[0] * 1e-60]
    fitted = CrossDiffusion(metric=["euclidean", "precomputed", "similarity"]).fit(views)
    assert_agrees(fitted.affinity_, equations.cross_diffusion(heat_kernels([a, b, c]))[0])


def test_an_asymmetric_similarity_is_used_as_given():
    weights = [np.random.default_rng(seed).random((45, 45)) + np.eye(45) for seed in (0, 1)]
    fitted = CrossDiffusion(metric="similarity").fit(weights)
    assert_agrees(fitted.affinity_, equations.cross_diffusion(weights)[0])


def test_threads_change_nothing(monkeypatch):
    views = random_views(333, 3)
    threaded = CrossDiffusion().fit(views)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    alone = clone(threaded).fit(views)
    assert (alone.affinity_ == threaded.affinity_).all()
    assert (alone.convergence_ == threaded.convergence_).all()


def test_a_fit_leaves_its_input_and_the_floating_point_mode_alone(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    distances = pairwise_distances(random_views(40, 1)[0]).astype(np.float32)
    before = distances.copy()
    CrossDiffusion(metric="precomputed").fit([distances])
    assert (distances == before).all()
    assert np.float32(1e-37) / np.float32(1000) > 0


def test_the_sum_is_the_mean_heat_kernel():
    views = random_views(50, 3)
    result = mean_similarity(view_set(views, "l2"), n_neighbors=7, mu=0.5)
    np.testing.assert_allclose(result, np.mean(heat_kernels(views, 7, 0.5), axis=0), atol=1e-6)


def test_fusing_two_halves_of_the_digits_beats_either_half():
    x, labels = load_digits(return_X_y=True)
    halves = [x[:700, :32], x[:700, 32:]]
    fused = retrieval_scores(
        CrossDiffusion().fit(halves).affinity_, labels[:700], is_distance=False
    )
    for half in halves:
        single = retrieval_scores(pairwise_distances(half), labels[:700], is_distance=True)
        assert fused.scores["map"] > single.scores["map"] + 10
