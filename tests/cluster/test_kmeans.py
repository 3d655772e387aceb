"""Batched k-means against plain NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score

from metricfuse import InputError
from metricfuse.cluster import kmeans
from metricfuse.cluster.kmeans import kmeans_rounds


def means(points, labels):
    return np.array([points[labels == cluster].mean(axis=0) for cluster in range(labels.max() + 1)])


def within_squares(points, labels):
    return np.sum((points - means(points, labels)[labels]) ** 2)


def plain_lloyd(points, centres):
    labels = None
    while not np.array_equal(labels, nearest := cdist(points, centres).argmin(axis=1)):
        labels, centres = nearest, means(points, nearest)
    return labels


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(1100, 3), (90, 200)], ids=["tall", "wide"])
def test_each_run_of_a_batch_equals_plain_lloyd(shape, dtype):
    points = make_blobs(*shape, centers=5, cluster_std=4, random_state=0)[0].astype(dtype)
    starts = points[:28].reshape(4, 7, -1)
    labels, _, explained = kmeans.lloyd(points, starts)
    points = points.astype(float)
    assert_array_equal(labels, [plain_lloyd(points, centres) for centres in starts])
    assert_allclose(np.sum(points**2) - explained, [within_squares(points, run) for run in labels])


def test_a_round_is_as_good_as_ten_runs_of_scikit_learn():
    points = load_digits().data[:500]
    ours = [within_squares(points, labels) for labels in kmeans_rounds(points, 15, 8, seed=0)]
    theirs = [KMeans(15, n_init=10, random_state=seed).fit(points).inertia_ for seed in range(8)]
    assert np.mean(ours) < 1.005 * np.mean(theirs)


def test_starts_reach_small_distant_groups():
    points, truth = make_blobs([500, 3, 3, 3], 4, center_box=(-300, 300), random_state=0)
    assert adjusted_rand_score(truth, kmeans_rounds(points, 4, 1, seed=0)[0]) == 1


@pytest.mark.parametrize(("scale", "offset"), [(1e-170, 0), (1e170, 0), (1, 1e9)])
def test_unit_and_offset_cost_no_precision(scale, offset):
    points, truth = make_blobs(200, 5, centers=4, random_state=0)
    assert adjusted_rand_score(truth, kmeans_rounds(scale * points + offset, 4, 1, 0)[0]) == 1


def test_groups_too_close_for_float32_are_told_apart():
    centres = [[0, 0], [0, 10], [1e6, 0], [1e6, 10]]
    points, truth = make_blobs(200, centers=centres, random_state=0)
    assert adjusted_rand_score(truth, kmeans_rounds(points, 4, 1, seed=0)[0]) == 1


@pytest.mark.parametrize("n_distinct", [1, 3])
def test_equal_samples_stay_together_when_clusters_are_to_spare(n_distinct):
    truth = np.arange(30) % n_distinct
    assert adjusted_rand_score(truth, kmeans_rounds(np.eye(3)[truth], 5, 1, seed=0)[0]) == 1


def test_neither_threads_nor_further_rounds_change_a_round(monkeypatch):
    points = np.random.default_rng(0).random((700, 6))
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    threaded = kmeans_rounds(points, 9, 5, seed=3)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert_array_equal(kmeans_rounds(points, 9, 3, seed=3), threaded[:3])


@pytest.mark.parametrize(
    ("points", "n_clusters", "rounds", "message"),
    [
        ([[0, 1], [np.nan, 2]], 1, 1, "sample 1, column 0"),
        ([0, 1, 2], 1, 1, "2-D matrix"),
        (np.eye(3), 0, 1, "n_clusters must be"),
        (np.eye(3), 2, 0, "rounds must be"),
    ],
)
def test_bad_input_is_refused(points, n_clusters, rounds, message):
    with pytest.raises(InputError, match=message):
        kmeans_rounds(points, n_clusters, rounds, seed=0)
