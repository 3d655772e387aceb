"""The exact engine's fast paths against plain ones, and its memory."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import equations
from metricfuse import CrossDiffusion, SimilarityNetworkFusion, pairwise_distances
from metricfuse.distances.pairwise import DistanceRows
from metricfuse.fusion.affinity import heat_kernel_graph
from metricfuse.fusion.affinity_kernels import smallest_others
from metricfuse.fusion.crdp import exact
from metricfuse.fusion.crdp.row_order import shared_neighbor_order
from metricfuse.fusion.registry import METHODS


def random_views(n, n_views):
    random = np.random.default_rng(n)
    shared = random.normal(size=(n, 3))
    return [shared + 0.5 * random.normal(size=(n, 3)) for _ in range(n_views)]


@pytest.fixture
def as_if_large(monkeypatch):
    """Renumber the samples and use several threads, however few the samples are."""
    monkeypatch.setattr(exact, "_RENUMBER_FROM_SAMPLES", 0)
    monkeypatch.setattr(exact, "_RENUMBER_FROM_STEPS", 0)
    monkeypatch.setattr(exact, "_THREADS_FROM_SAMPLES", 0)


@pytest.mark.usefixtures("as_if_large")
@pytest.mark.parametrize("n_views", [1, 2, 3])
@pytest.mark.parametrize(("n", "steps"), [(31, 0), (96, 3), (113, 4)])
def test_renumbered_samples_agree_with_the_equations(n, n_views, steps):
    views = random_views(n, n_views)
    weights = [equations.heat_kernel(pairwise_distances(view)) for view in views]
    expected, trace = equations.cross_diffusion(weights, steps=steps)
    fitted = CrossDiffusion(n_iter=steps).fit(views)
    np.testing.assert_allclose(fitted.affinity_, expected, rtol=2e-5, atol=1e-30)
    np.testing.assert_allclose(fitted.convergence_, trace, rtol=1e-4)
    np.testing.assert_array_equal(fitted.affinity_, fitted.affinity_.T)


@pytest.mark.parametrize("rule", ["half-diagonal", "identity"])
def test_renumbering_leaves_snf_as_it_is(rule, request):
    views = random_views(101, 2)
    plain = SimilarityNetworkFusion(rule).fit(views)
    request.getfixturevalue("as_if_large")
    renumbered = SimilarityNetworkFusion(rule).fit(views)
    np.testing.assert_allclose(renumbered.affinity_, plain.affinity_, rtol=2e-5)
    np.testing.assert_allclose(renumbered.convergence_, plain.convergence_, rtol=1e-4)


@pytest.mark.usefixtures("as_if_large")
@pytest.mark.parametrize("estimator", [CrossDiffusion, SimilarityNetworkFusion])
@pytest.mark.parametrize("n_views", [1, 2, 3])
def test_the_sharing_of_panels_changes_no_bit(estimator, n_views, monkeypatch):
    fits = []
    for threads in (1, 5):
        monkeypatch.setattr(exact, "thread_count", lambda count=threads: count)
        fits.append(estimator(n_iter=4).fit(random_views(300, n_views)))
    np.testing.assert_array_equal(fits[0].affinity_, fits[1].affinity_)
    np.testing.assert_array_equal(fits[0].convergence_, fits[1].convergence_)


def test_the_order_keeps_clusters_together():
    random = np.random.default_rng(0)
    clusters = random.permutation(300) % 5
    points = 100 * clusters[:, None] + random.normal(size=(300, 10))
    order = shared_neighbor_order([heat_kernel_graph(pairwise_distances(points), 20, 1).neighbors])
    assert sorted(order) == list(range(300))
    assert np.count_nonzero(np.diff(clusters[order])) == 4


@pytest.mark.parametrize("n", [40, 129, 1001])
@pytest.mark.parametrize("count", [1, 11, 20, 39])
def test_the_smallest_entries_are_those_of_a_stable_sort(n, count):
    random = np.random.default_rng(n)
    tied = random.integers(4, size=n).astype(float)
    falling = np.arange(n, 0.0, -1)
    mostly_infinite = np.where(random.random(n) < 0.02, 1, np.inf)
    for row in (random.random(n), tied, falling, np.arange(n) % 32 * 1.0, mostly_infinite):
        for own in (-1, row.argmin(), n - 1):
            values, columns = np.empty(count), np.empty(count, np.int32)
            smallest_others(row, own, values, columns)
            order = np.argsort(row, kind="stable")
            np.testing.assert_array_equal(columns, order[order != own][:count])
            np.testing.assert_array_equal(values, row[columns])


@pytest.mark.parametrize(
    ("metric", "form"),
    [("euclidean", np.asarray), ("cosine", np.asarray), ("l1", sparse.csr_array)],
)
def test_distance_rows_are_those_of_the_whole_matrix(metric, form):
    features = form(random_views(150, 1)[0])
    whole, halved = pairwise_distances(features, metric=metric), DistanceRows(features, metric)
    for rows in (slice(None), slice(0, 1), slice(50, 135), slice(149, 150)):
        np.testing.assert_array_equal(halved[rows], whole[rows])


@pytest.mark.parametrize("estimator", [CrossDiffusion, SimilarityNetworkFusion])
@pytest.mark.parametrize(
    ("kind", "n_views"),
    [("float64", 1), ("float64", 2), ("float32", 2), ("float64", 3), ("features", 2)],
)
def test_peak_memory(estimator, kind, n_views, monkeypatch):
    # Each thread holds a few blocks of rows, which count for much beside so small a matrix.
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    n, matrix = 1200, 4 * 1200**2
    model = estimator(n_iter=1, metric="euclidean" if kind == "features" else "precomputed")

    def views_of(size):
        views = random_views(size, n_views)
        return views if kind == "features" else [pairwise_distances(x).astype(kind) for x in views]

    model.fit(views_of(50))  # Compiling allocates too.
    views = views_of(n)
    tracemalloc.start()
    try:
        model.fit(views)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak <= (n_views + 2) * matrix
    estimate = matrix * (METHODS["crdp"].peak_matrices(n_views) + (kind == "features"))
    assert estimate <= peak <= estimate + 0.8 * matrix
