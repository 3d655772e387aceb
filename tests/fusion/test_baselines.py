import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from metricfuse._core import parallel
from metricfuse._core.errors import InputError
from metricfuse.fusion import bayesian_cotraining as bco
from metricfuse.fusion import cotransduction as cot
from metricfuse.fusion import diffusion_maps as dm
from metricfuse.fusion.affinity import heat_kernel_graph, similarity_graph
from metricfuse.fusion.concatenation import concatenation
from metricfuse.fusion.mean import mean_similarity
from view_sets import view_set


def on_graphs(method):
    """The equations are stated on graphs, and a graph's weights are a view that gives it again."""

    def fuse(graphs, **settings):
        views = view_set([graph.weights for graph in graphs], "similarity")
        return method(views, n_neighbors=graphs[0].neighbors.shape[1], **settings)

    return fuse


diffusion_maps = on_graphs(dm.diffusion_maps)
cotransduction = on_graphs(cot.cotransduction)
bayesian_cotraining = on_graphs(bco.bayesian_cotraining)

BASELINES = [diffusion_maps, cotransduction, bayesian_cotraining]


def noisy_views(n, n_views=2, n_neighbors=8, mu=0.36):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(n, 3))
    views = [points + 0.3 * rng.normal(size=points.shape) for _ in range(n_views)]
    return [heat_kernel_graph(cdist(x, x), n_neighbors, mu) for x in views]


def from_edges(n, edges):
    weights = np.eye(n)
    for (i, j), weight in edges.items():
        weights[i, j] = weights[j, i] = weight
    return similarity_graph(weights, n)


def neighbor_weights(graph):
    kept = np.zeros(graph.weights.shape, bool)
    np.put_along_axis(kept, graph.neighbors, True, axis=1)
    return kept * graph.weights.astype(float)


def ranks(similarities):
    return np.rint(1 / similarities).astype(int)


def plain_diffusion_distances(graphs, steps):
    w = sum(map(neighbor_weights, graphs))
    w = w + w.T
    rows = np.linalg.matrix_power(w / w.sum(axis=1, keepdims=True), steps) / np.sqrt(w.sum(axis=0))
    return cdist(rows, rows)


def plain_cotransduction(graphs, query, n_exchanged, n_iter, n_candidates):
    summed = sum(graph.weights.astype(float) for graph in graphs)
    near = np.argsort(-summed[query])[: n_candidates + 1]
    walks = [neighbor_weights(graph) * (1 - np.eye(len(summed))) for graph in graphs]
    walks = [(w / w.sum(axis=1, keepdims=True))[np.ix_(near, near)] for w in walks]
    pools, total = [{0} for _ in graphs], np.zeros(len(summed))
    for _ in range(n_iter):
        labelled, picks = set().union(*pools), []
        for walk, pool in zip(walks, pools, strict=True):
            clamped = np.isin(range(len(near)), list(pool))
            f = clamped.astype(float)
            for _ in range(20):
                f = np.where(clamped, 1, walk @ f)
            total[near] += f
            picks.append([i for i in np.argsort(-f) if i not in labelled and f[i]][:n_exchanged])
        for view, pool in enumerate(pools):
            pool.update(*picks[:view], *picks[view + 1 :])
    resemblance = total @ summed / summed.sum(axis=1)
    return sorted(range(len(summed)), key=lambda i: (-total[i], -resemblance[i]))


@pytest.mark.parametrize(("steps", "ratio"), [(1, 5 / 2), (2, 17 / 2)])
def test_diffusion_maps_worked_case(steps, ratio):
    # Two separate pairs with P = [[a, b], [b, a]] and a - b = r = 1/2. Within a pair the squared
    # distance is 2 r^2t, and across it is 1 + r^2t.
    graph = from_edges(4, {(0, 1): 1 / 3, (2, 3): 1 / 3})
    across = 1 / (1 + np.sqrt(ratio))
    np.testing.assert_allclose(
        diffusion_maps([graph], n_iter=steps)[0], [1, 0.5, across, across], rtol=1e-6
    )


@pytest.mark.parametrize("steps", [1, 3, 10, 100])
def test_diffusion_maps_match_the_distances_between_rows(steps):
    graphs = noisy_views(270)
    distances = plain_diffusion_distances(graphs, steps)
    scale = np.median(np.sort(distances, axis=1)[:, 1])
    np.testing.assert_allclose(
        diffusion_maps(graphs, n_iter=steps), scale / (scale + distances), rtol=1e-4
    )


def test_diffusion_maps_still_rank_when_the_rows_agree_to_every_digit():
    graphs = noisy_views(40, n_neighbors=30, mu=2.0)
    assert plain_diffusion_distances(graphs, 1000).max() < 1e-12
    w = sum(map(neighbor_weights, graphs))
    values, vectors = np.linalg.eig((w + w.T) / (w + w.T).sum(axis=1, keepdims=True))
    slowest = vectors[:, np.argsort(values)[-2]]
    np.testing.assert_array_equal(
        np.argsort(-diffusion_maps(graphs, n_iter=1000)[0]), np.argsort(abs(slowest - slowest[0]))
    )


def test_cotransduction_worked_case():
    # In round 1 the second view scores 3 at 0.12 and 4 at 0.2, as most walks are lost to sample 5,
    # which is no candidate. The first view then hands it sample 1, and 3 rises to 0.5.
    first = from_edges(6, {(0, 1): 0.9})
    to_query = {(0, 2): 0.9, (0, 3): 0.1, (0, 4): 0.2}
    second = from_edges(6, {**to_query, (1, 3): 0.4, (1, 5): 0.6, (3, 5): 0.5, (4, 5): 0.8})
    alone, exchanged = (
        ranks(cotransduction([first, second], n_exchanged=1, n_iter=rounds))[0].tolist()
        for rounds in (1, 2)
    )
    assert alone == [1, 2, 3, 5, 4, 6]
    assert exchanged == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(("n_views", "n_candidates"), [(2, 15), (3, 25), (2, 300)])
def test_cotransduction_matches_plain_numpy(n_views, n_candidates):
    graphs = noisy_views(50, n_views, mu=1.0)
    fused = cotransduction(graphs, n_exchanged=2, n_iter=3, n_candidates=n_candidates)
    for query in range(0, 50, 5):
        expected = plain_cotransduction(graphs, query, 2, 3, n_candidates)
        assert np.argsort(-fused[query]).tolist() == expected


def test_bayesian_cotraining_worked_case():
    # With noise 1, the inverse kernel is a tridiagonal matrix with negative links 0-1 and 1-2.
    # So 0 and 2, which no view links, have a positive entry, and the stray sample 3 has none.
    views = [from_edges(4, {(0, 1): 0.8}), from_edges(4, {(1, 2): 0.5})]
    assert ranks(bayesian_cotraining(views, noise_variance=1.0)).tolist() == [
        [1, 2, 3, 4],
        [2, 1, 3, 4],
        [3, 2, 1, 4],
        [2, 2, 2, 1],
    ]


@pytest.mark.parametrize(("scale", "is_indefinite"), [(0.05, False), (1.0, True)])
def test_bayesian_cotraining_matches_plain_numpy(scale, is_indefinite):
    views = np.maximum(scale * np.random.default_rng(0).random((3, 18, 18)) ** 4, np.eye(18))
    graphs = [similarity_graph(view, 4) for view in views]
    weights = [(graph.weights.astype(float) + graph.weights.T) / 2 for graph in graphs]
    lowest = np.array([np.linalg.eigvalsh(w)[0] for w in weights])
    assert (lowest.min() < -0.01) == is_indefinite
    ridges = 0.1 - np.minimum(lowest, 0)
    inverses = [np.linalg.inv(w + r * np.eye(18)) for w, r in zip(weights, ridges, strict=True)]
    kernel = np.linalg.inv(sum(inverses))
    np.fill_diagonal(kernel, np.inf)
    np.testing.assert_array_equal(ranks(bayesian_cotraining(graphs)), rankdata(-kernel, axis=1))


@pytest.mark.parametrize("fuse", BASELINES)
def test_rows_rank_every_sample_without_ties_and_leave_the_graphs_alone(fuse):
    graphs = noisy_views(90, mu=1.0)
    before = graphs[0].weights.copy()
    fused = fuse(graphs)
    assert (fused.shape, fused.dtype) == ((90, 90), np.float32)
    assert fused.min() > 0
    assert fused.argmax(axis=1).tolist() == list(range(90))
    assert min(len(np.unique(row)) for row in fused) == 90
    np.testing.assert_array_equal(graphs[0].weights, before)


@pytest.mark.parametrize("fuse", BASELINES)
def test_asymmetric_lists_keep_separate_groups_apart(fuse):
    rng = np.random.default_rng(0)
    groups = np.arange(60) % 3
    same = groups[:, None] == groups
    graphs = [similarity_graph(same * rng.random((60, 60)) + np.eye(60), 10) for _ in range(2)]
    fused = fuse(graphs)
    hits = np.take_along_axis(same, np.argsort(-fused, axis=1), axis=1)
    assert hits[:, :10].all()


@pytest.mark.parametrize("fuse", BASELINES)
@pytest.mark.parametrize("weights", [np.eye(2), np.eye(5), np.ones((5, 5))])
@pytest.mark.parametrize("n_neighbors", [1, 2])
def test_isolated_or_identical_samples_give_finite_results(fuse, weights, n_neighbors):
    fused = fuse([similarity_graph(weights, n_neighbors)] * 2)
    assert np.isfinite(fused).all()
    assert (fused.diagonal() == 1).all()


@pytest.mark.parametrize("fuse", BASELINES)
def test_results_do_not_depend_on_threads(fuse, monkeypatch):
    graphs, results = noisy_views(270), []
    for n_threads in (1, 3):
        monkeypatch.setattr(parallel, "thread_count", lambda n=n_threads: n)
        results.append(fuse(graphs))
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize(
    ("fuse", "n_views", "settings", "message"),
    [
        (diffusion_maps, 1, {"n_iter": 0}, "n_iter must be"),
        (cotransduction, 2, {"n_exchanged": 0}, "n_exchanged must be"),
        (cotransduction, 2, {"n_iter": 1.5}, "n_iter must be"),
        (cotransduction, 2, {"n_candidates": 0}, "n_candidates must be"),
        (bayesian_cotraining, 2, {"noise_variance": 0}, "noise_variance must be"),
    ],
)
def test_bad_input_is_named(fuse, n_views, settings, message):
    with pytest.raises(InputError, match=message):
        fuse(noisy_views(20, n_views), **settings)


def test_sum_worked_case():
    near, far = (
        np.array([[0, 1, 2], [1, 0, 3], [2, 3, 0]]),
        np.array([[0, 6, 3], [6, 0, 3], [3, 3, 0]]),
    )
    # The means are 12/9 and 24/9, so the first pair is (0.75 + 2.25) / 2 apart.
    by_distance = mean_similarity(view_set([near, far], "precomputed"), of="distances")
    assert by_distance[0, 1] == pytest.approx(1 / 2.5)
    # With one neighbour, that pair's scales are 1 and 3, so its exponents are -1 and -4.
    by_weight = mean_similarity(view_set([near, far], "precomputed"), n_neighbors=1, mu=1)
    assert by_weight[0, 1] == pytest.approx((np.exp(-1) + np.exp(-4)) / 2)


def test_concatenation_does_not_depend_on_the_unit_of_a_view():
    first, second = np.random.default_rng(0).normal(size=(2, 30, 5))
    found = [concatenation(view_set([first, unit * second], "features")) for unit in (1, 1000)]
    np.testing.assert_allclose(found[0].distances, found[1].distances, atol=1e-3)
