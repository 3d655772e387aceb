"""What MetricFusion promises, on seeded synthetic views."""

import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from metricfuse import MetricFusion
from metricfuse._core import parallel
from metricfuse.evaluation.retrieval import retrieval_scores
from metricfuse.fusion.registry import METHODS


def fit(views, n_clusters=2, **settings):
    return MetricFusion(n_clusters, **{"n_resamples": 0, **settings}).fit(views)


def mean_precision(model, labels):
    return retrieval_scores(model.affinity_, labels, is_distance=False).scores["map"]


def as_kind(features, metric):
    distances = cdist(features, features)
    return {
        "precomputed": distances,
        "similarity": 1 / (1 + distances),
        "neighbors": distances.argsort(axis=1)[:, :101],
    }.get(metric, features)


def permuted(view, metric, order):
    if metric == "neighbors":
        return np.argsort(order)[view[order]]
    return view[order] if metric == "euclidean" else view[np.ix_(order, order)]


def test_fusion_beats_each_view_and_finds_the_classes(blobs):
    views, labels = blobs([70, 60, 50, 40, 20], noise=1.5)
    model = fit(views, 5)
    assert mean_precision(model, labels) > 10 + max(mean_precision(fit([v]), labels) for v in views)
    assert adjusted_rand_score(labels, model.labels_) > 0.85
    assert (np.diff(np.bincount(model.labels_)) <= 0).all()
    assert model.discordant_views_ == []
    assert model.view_weights_.sum() == pytest.approx(1)


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_views_are_named_and_do_no_harm(seed, blobs):
    views, labels = blobs([40] * 5, n_views=2, noise=1.2, seed=seed)
    random = np.random.default_rng(seed)
    with pytest.warns(UserWarning, match=r"views\[[23]\] agrees with no other"):
        model = fit(views + [random.permutation(view) for view in views])
    assert model.discordant_views_ == [2, 3]
    assert model.view_weights_[2:].tolist() == [0, 0]
    assert abs(model.view_agreement_[0, 2]) < 0.03 < model.view_agreement_[0, 1]
    assert mean_precision(model, labels) > mean_precision(fit(views), labels) - 1.5


def test_two_unrelated_views_are_both_named_and_both_used(blobs):
    (view,), _ = blobs([40] * 4, n_views=1)
    with pytest.warns(UserWarning, match="agrees with no other"):
        model = fit([view, np.random.default_rng(0).permutation(view)])
    assert model.discordant_views_ == [0, 1]
    np.testing.assert_allclose(model.view_weights_, 0.5, atol=0.05)


@pytest.mark.filterwarnings("ignore:views that agree")
@pytest.mark.parametrize("n_weak", [1, 4])
def test_weak_views_do_not_drag_a_good_one_down(n_weak, blobs):
    good, labels = blobs([40] * 5, n_views=1, noise=1.7, width=50)
    # The first would have the good view's own errors, enlarged.
    weak = blobs([40] * 5, n_views=1 + n_weak, noise=5, width=50)[0][1:]
    alone = mean_precision(fit(good), labels)
    assert mean_precision(fit(good + weak), labels) > alone - 2.5
    assert mean_precision(fit(good + weak, weights=[1] * (1 + n_weak)), labels) < alone - 2.5


def test_near_copies_share_one_vote(blobs):
    views, _ = blobs([40] * 5)
    random = np.random.default_rng(0)
    copies = [views[2] + 0.1 * random.normal(size=views[2].shape) for _ in range(5)]
    alone, together = fit(views).view_weights_[2], fit(views + copies).view_weights_[2:].sum()
    assert together == pytest.approx(alone, abs=0.08)


def test_copies_of_an_unrelated_view_do_not_outvote_real_ones(blobs):
    views, labels = blobs([40] * 5, n_views=2)
    model = fit(views + [np.random.default_rng(0).permutation(views[0])] * 4, 5)
    assert model.view_weights_[2:].sum() < 0.05
    assert adjusted_rand_score(labels, model.labels_) > 0.9


@pytest.mark.parametrize("metric", ["euclidean", "precomputed", "similarity", "neighbors"])
def test_the_order_of_samples_changes_nothing(metric, blobs):
    features, _ = blobs([50] * 3, n_views=2, noise=1.5)
    # Rounding makes ties among the distances.
    views = [as_kind(np.round(x), metric) for x in features]
    order = np.random.default_rng(1).permutation(150)
    first = fit(views, None, metric=metric, n_resamples=1)
    second = fit([permuted(v, metric, order) for v in views], None, metric=metric, n_resamples=1)
    np.testing.assert_array_equal(second.affinity_, first.affinity_[np.ix_(order, order)])
    np.testing.assert_array_equal(second.labels_, first.labels_[order])
    np.testing.assert_array_equal(second.kneighbors()[0], first.kneighbors()[0][order])
    assert second.stability_ == first.stability_


def test_the_number_of_threads_changes_nothing(blobs, monkeypatch):
    views, _ = blobs([20] * 55, n_views=2)
    models = []
    for count in (1, 3):
        monkeypatch.setattr(parallel, "thread_count", lambda count=count: count)
        models.append(fit(views, 5))
    np.testing.assert_array_equal(models[0].affinity_, models[1].affinity_)
    np.testing.assert_array_equal(models[0].labels_, models[1].labels_)


def test_only_ranks_matter(blobs):
    features, _ = blobs([50] * 3)
    kinds = ["precomputed", "similarity", "neighbors"]
    mixed = fit(list(map(as_kind, features, kinds)), 3, metric=kinds)
    plain = fit([sparse.csr_array(1e-12 * features[0]), 1e12 * features[1], features[2]], 3)
    assert np.abs(mixed.affinity_ - plain.affinity_).mean() < 0.01
    assert adjusted_rand_score(mixed.labels_, plain.labels_) > 0.97


def test_sorted_classes_do_not_leak_through_ties():
    features = np.random.default_rng(0).integers(2, size=(300, 2))
    labels = np.repeat(np.arange(10), 30)
    assert mean_precision(fit([features]), labels) < 13


def test_samples_that_lack_views_are_kept(blobs):
    views, labels = blobs([50] * 4, noise=0.9)
    random = np.random.default_rng(0)
    held = [random.permutation(200)[:130] for _ in views]
    model = fit([pd.DataFrame(view).iloc[rows] for view, rows in zip(views, held, strict=True)], 4)
    assert model.sample_ids_ == list(dict.fromkeys(np.concatenate(held).tolist()))
    assert adjusted_rand_score(labels[model.sample_ids_], model.labels_) > 0.9


def test_a_view_without_weight_still_places_samples_that_have_no_other(blobs):
    views, labels = blobs([50] * 3, n_views=2, noise=0.5)
    model = fit([pd.DataFrame(views[0])[:120], pd.DataFrame(views[1])], 3, weights=[1, 0])
    assert adjusted_rand_score(labels, model.labels_) == 1


def test_a_view_that_shares_few_samples_is_not_judged(blobs):
    views, _ = blobs([50] * 3)
    tables = [pd.DataFrame(view) for view in views]
    model = fit([tables[0][:100], tables[1][:100], tables[2][90:]])
    assert np.isnan(model.view_agreement_[2, :2]).all()
    assert model.discordant_views_ == []
    assert model.view_weights_[2] > 0.1


@pytest.mark.parametrize("sizes", [[80, 80], [120, 60, 40, 30], [8] * 25])
def test_the_number_of_clusters_is_found(sizes, blobs):
    views, labels = blobs(sizes, noise=0.7)
    model = fit(views, None)
    assert model.n_clusters_ == len(sizes)
    assert adjusted_rand_score(labels, model.labels_) > 0.98


def test_stability_tells_clusters_from_cuts_through_a_cloud(blobs):
    assert fit(blobs([50] * 4, noise=0.7)[0], 4, n_resamples=3).stability_ > 0.98
    assert fit(blobs([200], n_views=1)[0], 4, n_resamples=3).stability_ < 0.8


def test_strays_take_a_cluster_only_if_one_is_left(blobs):
    views, labels = blobs([150, 150], n_views=2, noise=1.4)
    random = np.random.default_rng(0)
    views = [np.vstack([view, 30 + random.normal(size=(12, 10))]) for view in views]
    assert adjusted_rand_score(labels, fit(views, n_neighbors=10).labels_[:300]) > 0.8
    assert adjusted_rand_score([*labels, *[2] * 12], fit(views, 3).labels_) > 0.8


def test_a_trajectory_keeps_its_order():
    random = np.random.default_rng(0)
    time = random.uniform(0, 3 * np.pi, 300)
    curves = [(np.cos(time), np.sin(time), time / 5), (time / 3, np.sin(2 * time))]
    views = [np.column_stack(c) + 0.15 * random.normal(size=(300, len(c))) for c in curves]

    def spread(positions):
        return np.abs(time[positions] - time[:, None]).mean()

    singles = [spread(cdist(view, view).argsort(axis=1)[:, 1:21]) for view in views]
    assert spread(fit(views).kneighbors(return_distance=False)) < min(singles)


@pytest.mark.filterwarnings("ignore:views that agree")
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("engine", ["exact", "sparse"])
@pytest.mark.parametrize("case", ["two", "three", "constant", "duplicates", "outlier", "pieces"])
def test_degenerate_views_give_valid_results(case, engine, blobs):
    features = np.random.default_rng(0).normal(size=(150, 3))
    view = {
        "two": features[:2],
        "three": features[:3],
        "constant": np.ones((30, 3)),
        "duplicates": np.vstack([features[:10], np.zeros((130, 3))]),
        "outlier": np.vstack([features, [1e9] * 3]),
        "pieces": blobs([12] * 10, noise=0.01)[0][0],
    }[case]
    n = len(view)
    model = fit([view, view[:, :2]], None, engine=engine, n_resamples=1)
    affinity = model.affinity_.toarray() if engine == "sparse" else model.affinity_
    assert 0 <= affinity.min() <= affinity.max() <= 1
    assert (affinity == affinity.T).all()
    assert (affinity.diagonal() == 1).all()
    assert model.view_weights_.sum() == pytest.approx(1)
    distances, positions = model.kneighbors(n_neighbors=n - 1)
    assert (np.diff(distances) >= 0).all()
    assert (np.sort(np.column_stack([positions, np.arange(n)])) == np.arange(n)).all()


def test_a_far_outlier_keeps_its_nearest(blobs):
    (view,), labels = blobs([50] * 3, n_views=1, noise=0.5)
    outlier = view.mean(axis=0) + 100 * (view[labels == 0].mean(axis=0) - view.mean(axis=0))
    nearest = fit([np.vstack([view, outlier])]).kneighbors(return_distance=False)[-1]
    assert (labels[nearest] == 0).all()


def test_large_inputs_get_the_sparse_engine_and_the_same_clusters(blobs, monkeypatch):
    views, labels = blobs([60] * 5, noise=1.3)
    exact = fit(views, 5)
    monkeypatch.setitem(METHODS, "auto", replace(METHODS["auto"], max_exact=299))
    truncated = fit(views, 5)
    assert sparse.issparse(truncated.affinity_)
    np.testing.assert_array_equal(truncated.labels_, exact.labels_)
    hits = [(labels[m.kneighbors()[1]] == labels[:, None]).mean() for m in (exact, truncated)]
    assert hits[1] == pytest.approx(hits[0], abs=0.01)


def test_the_sparse_engine_needs_memory_in_proportion_to_the_samples():
    def peak(n):
        points = np.random.default_rng(0).random((n, 3))
        lists = KDTree(points).query(points, 12)[1]
        tracemalloc.start()
        fit([lists, lists[:, :8]], metric="neighbors", engine="sparse").kneighbors()
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(200)  # Compiles the kernels.
    assert peak(4400) < 4.4 * peak(1100)


def test_scikit_learn_conventions(blobs):
    views, _ = blobs([30] * 3)
    model = MetricFusion(3, weights=[2, 1, 1], n_neighbors=7)
    np.testing.assert_array_equal(clone(model).fit_predict(views), model.fit(views).labels_)
    assert model.view_weights_.tolist() == [0.5, 0.25, 0.25]
    assert model.n_neighbors_ == 7
    restored = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(restored.kneighbors(views), model.kneighbors(views))


def test_among_few_samples_the_seed_does_not_move_the_weights(blobs):
    views, _ = blobs([50] * 3, noise=2)
    first, second = (fit(views, random_state=seed).view_weights_ for seed in (0, 1))
    np.testing.assert_allclose(first, second, atol=1e-3)
