"""The baselines against worked cases and plain NumPy."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, optimize, sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score

from metricfuse import InputError, LocalityPreservingProjection
from metricfuse.cluster.kmeans import kmeans_rounds
from metricfuse.projection.baselines import adaptive_graph as adaptive
from metricfuse.projection.baselines.adaptive import can, pcan, pcan_kmeans
from metricfuse.projection.baselines.consensus import consensus_graph, consknn
from metricfuse.projection.baselines.dominant import dn, dominant_graph
from metricfuse.projection.baselines.forest import (
    clustering_forest,
    clustrf_bi,
    clustrf_strct,
    forest_graph,
)
from metricfuse.projection.baselines.problem import checked_problem
from metricfuse.projection.baselines.raw import kmeans
from metricfuse.projection.baselines.spectral import spectral
from metricfuse.projection.heat_kernel import heat_kernel

pytestmark = pytest.mark.filterwarnings("ignore:Graph is not fully connected")

POINTS = make_blobs(70, 5, cluster_std=4, random_state=0)[0] / 10
SQUARED = squareform(pdist(POINTS)) ** 2
HEAT = np.exp(-SQUARED / (2 * pdist(POINTS).mean() ** 2)) - np.eye(70)
NEAREST = SQUARED.argsort(axis=1)

EMBEDDERS = [consknn, dn, clustrf_bi, clustrf_strct, pcan_kmeans]
CLUSTERERS = [can, pcan, spectral]


def run(method, X, n_clusters, **settings):
    if method in (clustrf_bi, clustrf_strct):
        settings.setdefault("n_trees", 20)
    return method(X, n_clusters, seed=0, **settings)


def dense_laplacian(graph):
    symmetric = (graph + graph.T) / 2
    return np.diag(symmetric.sum(axis=1)) - symmetric


@pytest.mark.parametrize("min_votes", [1, 3])
def test_consensus_keeps_the_pairs_that_enough_neighbourhoods_hold(min_votes):
    votes = np.zeros((70, 70))
    for members in NEAREST[:, :7]:
        votes[np.ix_(members, members)] += 1
    assert_allclose(consensus_graph(POINTS, 6, min_votes).toarray(), HEAT * (votes >= min_votes))


def test_dominant_neighbours_drop_the_edge_to_a_stray_point():
    points = np.array([[0], [0.1], [0.2], [0.3], [3]])
    graph = dominant_graph(points, 4).toarray()
    assert_array_equal(graph[:4, :4] > 0, ~np.eye(4, dtype=bool))
    # With two strays, neither is dominant in the other's neighbourhood.
    points = np.vstack([points, [[-3]]])
    assert heat_kernel(points, 5)[4, 5] > 0
    assert dominant_graph(points, 5)[4, 5] == 0


def test_dominant_neighbours_equal_the_replicator_dynamics():
    kept = np.zeros((70, 70), bool)
    for sample, members in enumerate(NEAREST[:, :21]):
        clique, x = HEAT[np.ix_(members, members)], np.full(21, 1 / 21)
        for _ in range(1000):
            x = x * (clique @ x) / (x @ clique @ x)
        kept[sample, members] = x > 1e-3 / 21
    assert kept.sum() < 0.9 * 70 * 21
    assert_allclose(dominant_graph(POINTS, 20).toarray(), HEAT * (kept | kept.T))


@pytest.mark.parametrize("node_weights", ["leaf", "uniform", "adaptive"])
def test_forest_affinities_equal_the_shared_part_of_two_paths(node_weights):
    samples = POINTS.astype(np.float32)
    forest = clustering_forest(samples, 5, seed=0)
    expected = np.zeros((70, 70))
    for tree in forest.estimators_:
        if node_weights == "leaf":
            expected += np.equal.outer(tree.apply(samples), tree.apply(samples)) / 5
            continue
        visits = tree.decision_path(samples).toarray()[:, 1:]
        sizes = tree.tree_.weighted_n_node_samples[1:] if node_weights == "adaptive" else 1
        shared = (visits / sizes) @ visits.T
        expected += shared / np.maximum.outer(shared.diagonal(), shared.diagonal()) / 5
    np.fill_diagonal(expected, 0)
    assert_allclose(forest_graph(forest, samples, 69, node_weights).toarray(), expected, atol=1e-6)

    few = forest_graph(forest, samples, 4, node_weights).toarray()
    assert_allclose(np.sort(few)[:, -4:], np.sort(expected)[:, -4:], atol=1e-6)
    assert np.count_nonzero(few) <= 2 * 4 * 70


def test_the_forest_learns_how_features_depend_on_each_other():
    line = np.linspace(0, 1, 300, dtype=np.float32)[:, None].repeat(2, axis=1)
    forest = clustering_forest(line, 20, seed=0)
    assert forest.predict([[0.3, 0.3], [0.2, 0.8]]).tolist() == [True, False]


def test_a_baseline_ends_with_the_same_lpp_as_the_estimator():
    problem = checked_problem(POINTS, 3, 6)
    expected = LocalityPreservingProjection(3, n_neighbors=6).fit_transform(POINTS)
    assert_allclose(problem.lpp_embedding(heat_kernel(problem.span.points, 6)), expected)


@pytest.mark.parametrize("project", [False, True], ids=["can", "pcan"])
@pytest.mark.parametrize("n_clusters", [4, 10, 15])
def test_the_adaptive_graph_has_c_components_and_rows_that_sum_to_1(n_clusters, project):
    points = checked_problem(load_digits().data[:400], n_clusters, None).span.points
    assert connected_components(heat_kernel(points, 10))[0] < n_clusters
    graph = adaptive.adaptive_graph(points, n_clusters, 10, project=project).toarray()
    assert np.sum(linalg.eigvalsh(dense_laplacian(graph)) < 1e-10) == n_clusters
    assert_allclose(graph.sum(axis=1), 1)
    assert graph.min() == 0
    assert not graph.diagonal().any()


@pytest.mark.parametrize("project", [False, True], ids=["can", "pcan"])
def test_the_adaptive_graph_equals_the_dense_iteration(project):
    X, near = POINTS - POINTS.mean(axis=0), NEAREST[:, 1:9]
    ranked = np.sort(SQUARED, axis=1)
    gamma = np.mean(8 * ranked[:, 9] - ranked[:, 1:9].sum(axis=1)) / 2

    def best_rows(costs):
        graph = np.zeros((70, 70))
        for i, columns in enumerate(near):
            v = -costs[i, columns] / (2 * gamma)
            level = optimize.brentq(
                lambda t, v=v: np.maximum(v - t, 0).sum() - 1, v.max() - 2, v.max()
            )
            graph[i, columns] = np.maximum(v - level, 0)
        return graph

    S, pull, count, costs = best_rows(SQUARED), gamma, 0, SQUARED
    while count != 3:
        if count < 3:
            F = linalg.eigh(dense_laplacian(S))[1][:, :3]
            if project:
                total = X.T @ X + 1e-6 * np.sum(X**2) * np.eye(5)
                W = linalg.eigh(X.T @ (np.eye(70) - dense_laplacian(S)) @ X, total)[1][:, -3:]
                costs = squareform(pdist(X @ W / np.linalg.norm(W, axis=0))) ** 2
        S = best_rows(costs + pull * squareform(pdist(F)) ** 2)
        count = connected_components(S)[0]
        pull *= 2 if count < 3 else 0.5
    assert_allclose(adaptive.adaptive_graph(X, 3, 8, project=project).toarray(), S, atol=1e-7)


def test_lanczos_finds_the_smoothest_vectors_of_a_graph_in_pieces():
    points = np.random.default_rng(0).random((450, 3)) + 5 * (np.arange(450) % 3)[:, None]
    graph = heat_kernel(points, 6)
    found = adaptive.smoothest_vectors(graph, 7)
    expected = linalg.eigh(dense_laplacian(graph.toarray()))[1][:, :7]
    assert_allclose(found @ found.T, expected @ expected.T, atol=1e-6)


@pytest.mark.parametrize("method", CLUSTERERS)
def test_two_moons_are_separated(method):
    X, truth = make_moons(200, noise=0.06, random_state=0)
    assert adjusted_rand_score(truth, run(method, X, 2, n_neighbors=10)) == 1


def test_surplus_components_join_their_nearest_with_a_warning():
    X = np.concatenate([start + np.arange(6) for start in (0, 20, 100, 120)])[:, None]
    with pytest.warns(UserWarning, match="4 components, not 2; merging"):
        assert adjusted_rand_score(X[:, 0] > 50, run(can, X, 2, n_neighbors=3)) == 1


def test_too_few_components_fall_back_on_kmeans_with_a_warning():
    # Every row has an edge, so six samples make three components at most.
    with pytest.warns(UserWarning, match="not 4; running k-means"):
        assert len(set(run(can, POINTS[:6], 4, n_neighbors=3))) == 4


@pytest.mark.parametrize("method", EMBEDDERS + CLUSTERERS)
class TestEveryBaseline:
    def test_groups_are_found_whatever_the_order_and_unit(self, method):
        X, truth = make_blobs(90, 8, centers=3, random_state=1)
        result = run(method, X, 3)
        assert result.shape == ((90, 3) if method in EMBEDDERS else (90,))
        clusters = kmeans_rounds(result, 3, 1, 0)[0] if result.ndim == 2 else result
        assert adjusted_rand_score(truth, clusters) > 0.95
        order = np.random.default_rng(0).permutation(90)
        assert_allclose(run(method, 2.0**-40 * X[order], 3), result[order], atol=1e-6)

    @pytest.mark.filterwarnings("ignore:the learned graph")
    def test_repeated_samples_give_a_finite_result(self, method):
        assert np.isfinite(run(method, np.repeat(POINTS[:4], 10, axis=0), 3)).all()

    def test_bad_input_is_refused(self, method):
        with pytest.raises(InputError, match="n_clusters=6 is more than"):
            run(method, np.eye(5), 6)
        with pytest.raises(InputError, match="n_neighbors must be"):
            run(method, POINTS, 3, n_neighbors=0)
        with pytest.raises(InputError, match="NaN"):
            run(method, POINTS * np.nan, 3)
        with pytest.raises(InputError, match="all samples are equal"):
            run(method, np.ones((5, 2)), 1)


def test_each_setting_of_the_forests_changes_the_embedding():
    embeddings = [
        run(clustrf_bi, POINTS, 3),
        run(clustrf_bi, POINTS, 3, n_trees=5),
        run(clustrf_bi, POINTS, 3, n_neighbors=9),
        run(clustrf_strct, POINTS, 3),
        run(clustrf_strct, POINTS, 3, node_weights="uniform"),
    ]
    assert not any(np.allclose(*pair) for pair in combinations(embeddings, 2))


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        (consknn, "min_votes", 0),
        (consknn, "min_votes", 70),
        (clustrf_bi, "n_trees", 0),
        (clustrf_strct, "node_weights", "leaf"),
    ],
)
def test_bad_settings_are_named(method, name, value):
    with pytest.raises(InputError, match=name):
        run(method, POINTS, 3, **{name: value})


def test_kmeans_gets_the_raw_features_as_a_dense_array():
    assert_array_equal(kmeans(sparse.csr_array(POINTS), 3, seed=0), POINTS)
