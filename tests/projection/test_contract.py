"""What AdaAM and LPP both promise."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.datasets import load_digits, make_blobs
from sklearn.utils.estimator_checks import parametrize_with_checks

from metricfuse._core.errors import InputError
from metricfuse.projection.adaam import AdaAM
from metricfuse.projection.lpp import LocalityPreservingProjection


@pytest.fixture(
    params=[
        AdaAM(3, random_state=0),
        AdaAM(3, reading="literal", random_state=0),
        LocalityPreservingProjection(3),
    ],
    ids=["adaam", "literal", "lpp"],
)
def model(request):
    return clone(request.param)


@pytest.fixture
def blobs():
    return make_blobs(60, 5, cluster_std=3, random_state=0)[0]


def samples_with_ties():
    """Few values a feature, so that many distances tie and some samples repeat."""
    return np.random.default_rng(0).integers(0, [2, 3, 3, 4, 5], (200, 5)).astype(float)


def wide_separate_groups():
    """Their k-NN graph falls apart, which repeats LPP's best eigenvalue unless there is a ridge."""
    return make_blobs(40, 100, centers=5, random_state=0)[0]


@parametrize_with_checks([AdaAM(), LocalityPreservingProjection()])
def test_scikit_learn_conventions(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # Without it, one of the checks skips itself.
    check(estimator)


@pytest.mark.parametrize("make_samples", [samples_with_ties, wide_separate_groups])
@pytest.mark.parametrize("scale", [1, 0.3, 1e-170, 1e170])
def test_order_and_unit_of_the_samples_change_nothing(model, make_samples, scale):
    samples = make_samples()
    order = np.random.default_rng(1).permutation(len(samples))
    other = clone(model)
    expected = model.fit_transform(samples)[order]
    assert_allclose(other.fit_transform(scale * samples[order]), expected, atol=1e-6)
    if isinstance(model, AdaAM):
        assert_array_equal(other.labels_, model.labels_[order])


def test_the_largest_weight_of_each_direction_is_positive(model):
    components = model.fit(load_digits().data[:200]).components_
    assert_array_equal(components.max(axis=1), np.abs(components).max(axis=1))


def test_constant_features_get_no_weight(model, blobs):
    expected = model.fit_transform(blobs)
    padded = np.column_stack([blobs, np.full(60, 1e15 / 3), np.zeros(60)])
    model.fit(padded)
    assert_allclose(model.components_[:, 5:], 0, atol=1e-12)
    assert_allclose(model.transform(padded), expected, atol=1e-8)


@pytest.mark.parametrize(
    "samples",
    [
        pytest.param([[0, 1], [2, 0], [5, 5]], id="three samples"),
        pytest.param([[-1], [0], [1]], id="one feature and a sample at the mean"),
        pytest.param(np.repeat(np.eye(3), 20, axis=0), id="duplicates"),
        pytest.param(np.vstack([np.eye(4)[np.arange(300) % 3], [0, 0, 0, 1e4]]), id="outlier"),
    ],
)
@pytest.mark.parametrize("ridge", [0, 1e-6])
def test_degenerate_samples_give_a_finite_embedding(model, samples, ridge):
    embedding = model.set_params(ridge=ridge).fit_transform(samples)
    assert embedding.shape == (len(samples), 3)
    assert np.isfinite(embedding).all()
    assert pdist(embedding).max() > 0


@pytest.mark.parametrize("estimator", [AdaAM(1), LocalityPreservingProjection(1)])
def test_identical_samples_project_to_zero(estimator):
    assert_array_equal(estimator.fit_transform(np.full((7, 3), 0.1)), np.zeros((7, 1)))


def test_directions_beyond_the_rank_are_zero(model, blobs):
    model.fit(np.column_stack([blobs[:, :2], blobs[:, :2].sum(axis=1)]))
    assert model.components_.any(axis=1).tolist() == [True, True, False]


def test_too_many_neighbors_are_lowered_with_a_warning(model, blobs):
    expected = model.set_params(n_neighbors=59).fit_transform(blobs)
    with pytest.warns(UserWarning, match="n_neighbors=60 is too many for 60 samples; using 59"):
        model.set_params(n_neighbors=60).fit(blobs)
    assert_array_equal(model.transform(blobs), expected)


@pytest.mark.parametrize("container", [pd.DataFrame, sparse.csr_array, sparse.coo_matrix])
def test_tables_and_sparse_matrices_match_arrays(model, blobs, container):
    expected = model.fit_transform(blobs)
    assert_allclose(model.fit_transform(container(blobs)), expected, atol=1e-10)


def test_sparse_input_too_large_to_centre_is_refused(model):
    with pytest.raises(InputError, match="GB of memory"):
        model.fit(sparse.csr_array((10**6, 10**8)))


def test_missing_values_are_refused(model, blobs):
    blobs[3, 2] = np.nan
    with pytest.raises(InputError, match="NaN"):
        model.fit(blobs)


@pytest.mark.parametrize(
    ("estimator", "name", "value"),
    [
        (AdaAM, "n_clusters", 0),
        (AdaAM, "n_clusters", 2.5),
        (AdaAM, "n_neighbors", 0),
        (AdaAM, "sparsity", 0.5),
        (AdaAM, "sparsity", np.inf),
        (AdaAM, "affinity_weight", 1.5),
        (AdaAM, "affinity_weight", "automatic"),
        (AdaAM, "ridge", "1e-6"),
        (AdaAM, "reading", "slides"),
        (LocalityPreservingProjection, "n_components", True),
        (LocalityPreservingProjection, "ridge", -1),
    ],
)
def test_bad_settings_are_named(blobs, estimator, name, value):
    with pytest.raises(InputError, match=f"{name} must be"):
        estimator(**{name: value}).fit(blobs)


@pytest.mark.parametrize("shape", [(6000, 5), (30, 6000)], ids=["tall", "wide"])
def test_no_square_array_of_the_longer_side_is_held(model, blobs, shape, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    samples = np.random.default_rng(0).normal(size=shape)
    model.fit(blobs)  # Compiling allocates too.
    tracemalloc.start()
    try:
        model.fit(samples)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 6000**2
