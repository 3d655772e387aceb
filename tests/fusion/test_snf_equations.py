"""SNF against its equations in plain float64, and on awkward input."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from metricfuse import SimilarityNetworkFusion
from metricfuse._core.errors import InputError
from metricfuse.fusion.registry import SNF_RULES as RULES


def random_views(n, count):
    return list(np.random.default_rng(n).normal(size=(count, n, 5)))


def affinities(features, k, mu=0.5):
    distances = cdist(features, features, "sqeuclidean")
    scales = np.sort(distances)[:, 1 : k + 1].mean(axis=1)
    return stats.norm.pdf(distances, scale=mu * (scales[:, None] + scales + distances) / 3)


def slow_snf(views, rule, k, steps):
    identity = np.eye(len(views[0]))

    def normalised(matrix):
        if rule == "half-diagonal":
            matrix = matrix * (1 - identity)
            matrix = matrix + identity * matrix.sum(axis=1)
        matrix = matrix / matrix.sum(axis=1, keepdims=True)
        return (matrix + matrix.T) / 2

    statuses = [normalised(affinities(view, k)) for view in views]
    kernels = [p * (p >= np.sort(p)[:, [-k]]) for p in statuses]
    kernels = [s / s.sum(axis=1, keepdims=True) for s in kernels]
    for _ in range(steps):
        others = [statuses[:v] + statuses[v + 1 :] or statuses for v in range(len(views))]
        products = [s @ np.mean(p, axis=0) @ s.T for s, p in zip(kernels, others, strict=True)]
        statuses = [p + identity if rule == "identity" else normalised(p) for p in products]
    return normalised(np.mean(statuses, axis=0)) + identity / 2 * (rule == "identity")


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("n", "count", "steps"), [(9, 1, 3), (32, 2, 5), (53, 3, 4), (20, 2, 0)])
def test_the_equations(rule, n, count, steps):
    views = random_views(n, count)
    fused = SimilarityNetworkFusion(rule, n_neighbors=6, n_iter=steps).fit(views).affinity_
    np.testing.assert_allclose(fused, slow_snf(views, rule, 6, steps), rtol=2e-5, atol=1e-12)
    np.testing.assert_array_equal(fused, fused.T)


@pytest.mark.parametrize("rule", RULES)
def test_features_distances_and_similarities_agree(rule):
    views = random_views(40, 3)
    mixed = [views[0], cdist(views[1], views[1], "sqeuclidean"), affinities(views[2], 20)]
    before = [view.copy() for view in mixed]
    fused = (
        SimilarityNetworkFusion(rule, metric=["sqeuclidean", "precomputed", "similarity"])
        .fit(mixed)
        .affinity_
    )
    np.testing.assert_allclose(fused, slow_snf(views, rule, 20, 20), rtol=1e-4)
    for view, original in zip(mixed, before, strict=True):
        np.testing.assert_array_equal(view, original)


def test_dataframes_are_joined_by_id():
    first, second = (pd.DataFrame(view, range(100, 130)) for view in random_views(30, 2))
    fitted = SimilarityNetworkFusion().fit([first, second[::-1]])
    assert fitted.sample_ids_ == list(first.index)
    expected = SimilarityNetworkFusion().fit([first.to_numpy(), second.to_numpy()])
    np.testing.assert_array_equal(fitted.affinity_, expected.affinity_)


@pytest.mark.parametrize("rule", RULES)
def test_identical_samples_an_outlier_and_an_isolated_sample(rule):
    (features,) = random_views(40, 1)
    features[:12], features[39] = features[0], 1e6
    graph = affinities(random_views(40, 2)[1], 5)
    graph[20], graph[:, 20] = 0, 0
    lists = (np.arange(40)[:, None] + [1, 2]) % 40
    metrics = ["euclidean", "similarity", "neighbors"]
    fused = SimilarityNetworkFusion(rule, 5, metric=metrics).fit([features, graph, lists]).affinity_
    assert np.isfinite(fused).all()
    assert (fused.sum(axis=1) - fused.diagonal() > 0.01).all()


def test_the_thread_count_changes_no_bit(monkeypatch):
    results = []
    for threads in (1, 3):
        monkeypatch.setattr("metricfuse.fusion.crdp.exact.thread_count", lambda n=threads: n)
        results.append(SimilarityNetworkFusion().fit(random_views(70, 3)).affinity_)
    np.testing.assert_array_equal(*results)


def test_too_few_samples_lower_k():
    with pytest.warns(UserWarning, match="using 5"):
        fused = SimilarityNetworkFusion().fit(random_views(6, 2)).affinity_
    np.testing.assert_allclose(fused, slow_snf(random_views(6, 2), RULES[0], 5, 20), rtol=1e-4)


@pytest.mark.parametrize("setting", [{"rule": "R"}, {"mu": 0}, {"n_iter": -1}, {"metric": "x"}])
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        SimilarityNetworkFusion(**setting).fit(random_views(30, 2))
