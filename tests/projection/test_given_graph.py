"""AdaAM and LPP on a supplied or fused graph, and with held-back samples."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.base import clone
from sklearn.datasets import load_digits

from metricfuse import AdaAM, CrossDiffusion, InputError, LocalityPreservingProjection
from metricfuse.projection.fused_methods import adaam_fused, knn_fused
from metricfuse.projection.methods import adaam, knn

X = np.random.default_rng(0).normal(size=(80, 6))
DIGITS = load_digits().data[:200]


@pytest.fixture(params=[AdaAM(3), LocalityPreservingProjection(3)], ids=["adaam", "lpp"])
def model(request):
    return clone(request.param)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, sparse.coo_matrix])
def test_the_heat_kernel_as_an_affinity_changes_nothing(model, container):
    heat = np.exp(-(squareform(pdist(X)) ** 2) / (2 * pdist(X).mean() ** 2))
    given = container(7 * heat + 100 * np.eye(80))
    assert_allclose(model.fit_transform(X, affinity=given), model.fit_transform(X), atol=1e-8)


@pytest.mark.parametrize("feature", [1, 4])
def test_the_projection_follows_the_affinity(feature):
    affinity = np.exp(-squareform(pdist(X[:, [feature]])))
    for model in LocalityPreservingProjection(1), AdaAM(1, affinity_weight=0):
        (direction,) = model.fit(X, affinity=affinity).components_
        assert direction[feature] > 0.99 * np.linalg.norm(direction)


def test_ties_and_empty_rows_do_not_let_the_order_in(model):
    rng = np.random.default_rng(1)
    affinity, order = (rng.random((80, 80)) < 0.2).astype(float), rng.permutation(80)
    affinity[:5] = 0
    expected = model.fit(X, affinity=affinity).components_
    shuffled = sparse.csr_array(affinity[order][:, order])
    assert_allclose(model.fit(X[order], affinity=shuffled).components_, expected, atol=1e-8)


@pytest.mark.parametrize(
    ("affinity", "message"),
    [
        (np.ones((79, 79)), "each of 80 samples"),
        (-np.ones((80, 80)), "cannot be negative"),
        (np.full((80, 80), np.nan), "must be finite"),
        (sparse.eye_array(80), "off the diagonal is zero"),
    ],
)
def test_a_bad_affinity_is_refused(model, affinity, message):
    with pytest.raises(InputError, match=f"affinity: .*{message}"):
        model.fit(X, affinity=affinity)


@pytest.mark.parametrize(
    ("method", "estimator"), [(adaam_fused, AdaAM), (knn_fused, LocalityPreservingProjection)]
)
def test_fused_methods_project_on_the_cross_diffusion_of_their_metrics(method, estimator):
    metrics = ["chi2", "l1"]
    affinity = CrossDiffusion(7, metric=metrics).fit([DIGITS, DIGITS]).affinity_
    expected = estimator(10, n_neighbors=6).fit_transform(DIGITS, affinity=affinity)
    assert_array_equal(method(DIGITS, 10, seed=0, metrics=metrics, n_neighbors=6), expected)


@pytest.mark.parametrize("metrics", ["cosine", [], ["precomputed"]])
def test_bad_metrics_are_refused(metrics):
    with pytest.raises(InputError, match="metric"):
        knn_fused(X, 3, seed=0, metrics=metrics)


@pytest.mark.parametrize("method", [adaam, knn, adaam_fused, knn_fused])
def test_new_samples_follow_the_fitted_ones_and_leave_the_fit_alone(method):
    alone = method(DIGITS, 10, seed=0)
    both = method(DIGITS, 10, seed=0, new=(DIGITS[:30] + DIGITS[30:60]) / 2)
    assert_array_equal(both[:200], alone)
    assert_allclose(both[200:], (alone[:30] + alone[30:60]) / 2, atol=1e-9)
    with pytest.raises(InputError, match="new: X has 5 features"):
        method(DIGITS, 10, seed=0, new=DIGITS[:, :5])
