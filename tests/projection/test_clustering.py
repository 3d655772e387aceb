"""AdaAM's clusters and metric, and the workflow's entry points."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score

from metricfuse._core.errors import InputError
from metricfuse.projection import adaam, methods
from metricfuse.projection.adaam import AdaAM
from metricfuse.projection.lpp import LocalityPreservingProjection
from metricfuse.projection.selection import most_typical


@pytest.fixture(scope="module")
def digits():
    return load_digits(return_X_y=True)


def test_clusters_hidden_by_a_loud_feature_are_found():
    rng = np.random.default_rng(0)
    truth = np.arange(400) % 4
    corners = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    X = rng.normal(scale=[0.1, 0.1, 10, 0.1, 0.1, 0.1], size=(400, 6))
    X[:, :2] += corners[truth]
    assert adjusted_rand_score(truth, KMeans(4, n_init=10, random_state=0).fit_predict(X)) < 0.1
    assert adjusted_rand_score(truth, AdaAM(4, random_state=0).fit_predict(X)) > 0.95


def test_held_back_digits_are_clustered_about_as_well_as_the_rest(digits):
    X, truth = digits
    model = AdaAM(10, random_state=0).fit(X[::2])
    assert_array_equal(model.predict(X[::2]), model.labels_)
    assert adjusted_rand_score(truth[::2], model.labels_) > 0.6
    assert adjusted_rand_score(truth[1::2], model.predict(X[1::2])) > 0.6


def test_held_back_wide_samples_join_their_group():
    X, truth = make_blobs(160, 500, centers=4, cluster_std=5, random_state=0)
    model = AdaAM(4, random_state=0).fit(X[:80])
    found = np.concatenate([model.labels_, model.predict(X[80:])])
    assert adjusted_rand_score(truth, found) > 0.95


def test_the_metric_measures_distance_in_the_projection(digits):
    X = digits[0][:300]
    model = AdaAM(10).fit(X)
    first, second = model.transform(X[:2])
    step = X[0] - X[1]
    assert_allclose(step @ (model.metric_ @ step), np.sum((first - second) ** 2))


def test_pandas_output_keeps_the_index_and_predict_still_works(digits):
    table = pd.DataFrame(digits[0][:100], index=range(100, 0, -1)).add_prefix("pixel")
    model = AdaAM(2, random_state=0).set_output(transform="pandas")
    embedding = model.fit_transform(table)
    assert embedding.index.equals(table.index)
    assert embedding.columns.tolist() == ["adaam0", "adaam1"]
    assert_array_equal(model.predict(table), model.labels_)


def test_more_clusters_than_distinct_samples_are_refused():
    with pytest.raises(InputError, match=r"n_clusters=4 .* distinct samples, 3"):
        AdaAM(4).fit(np.tile(np.eye(3), (5, 1)))


def test_auto_keeps_the_settings_that_it_reports(digits):
    X = digits[0][:200]
    chosen = AdaAM(10, sparsity="auto", affinity_weight="auto").fit(X)
    fixed = AdaAM(10, sparsity=chosen.sparsity_, affinity_weight=chosen.affinity_weight_).fit(X)
    assert_array_equal(chosen.components_, fixed.components_)


def test_auto_follows_the_vote_and_leaves_a_given_setting_alone(digits, monkeypatch):
    monkeypatch.setattr(adaam, "most_typical", lambda embeddings, _: len(embeddings) - 1)
    X = digits[0][:200]
    chosen = AdaAM(10, sparsity="auto", affinity_weight=0.7).fit(X)
    assert (chosen.sparsity_, chosen.affinity_weight_) == (20, 0.7)
    fixed = AdaAM(10, sparsity=20, affinity_weight=0.7).fit(X)
    assert_array_equal(chosen.components_, fixed.components_)


def test_the_vote_goes_to_the_clustering_between_the_others():
    cut_at = [(np.arange(100) < cut).astype(float)[:, None] for cut in (30, 70, 50)]
    assert most_typical(cut_at, 2) == 2


def test_two_samples_make_two_clusters():
    assert sorted(AdaAM(2).fit_predict([[0, 1], [2, 5]])) == [0, 1]


@pytest.mark.parametrize(
    ("method", "estimator"), [(methods.adaam, AdaAM), (methods.knn, LocalityPreservingProjection)]
)
class TestWorkflowMethods:
    def test_the_default_neighborhood_is_that_of_the_slides(self, digits, method, estimator):
        X = digits[0][:300]
        expected = estimator(10, n_neighbors=5).fit_transform(X)
        assert_array_equal(method(X, 10, seed=0), expected)

    def test_settings_reach_the_estimator(self, digits, method, estimator):
        X = digits[0][:300]
        expected = estimator(10, n_neighbors=9, ridge=0.1).fit_transform(X)
        assert_array_equal(method(X, 10, seed=0, n_neighbors=9, ridge=0.1), expected)

    def test_more_clusters_than_samples_are_refused(self, method, estimator):
        with pytest.raises(InputError, match="n_clusters=6 is more than"):
            method(np.eye(5), 6, seed=0)
