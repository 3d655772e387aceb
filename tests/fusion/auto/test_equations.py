"""The kernels and the whole method against plain float64 NumPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from metricfuse import MetricFusion
from metricfuse.data.lists import as_sparse
from metricfuse.fusion.auto.size import neighborhood_size
from metricfuse.graph import walks
from metricfuse.graph.agreement import agreement
from metricfuse.graph.closure import closures
from metricfuse.neighbors import exact
from metricfuse.neighbors.search import search
from metricfuse.neighbors.sparse_rows import largest_products
from view_sets import view_of


def ranks_of(scores):
    """Rank 1 for the largest score of each row, and infinity where there is no positive score."""
    scores = scores * (1 - np.eye(len(scores)))
    return np.where(scores > 0, (-scores).argsort(axis=1).argsort(axis=1) + 1.0, np.inf)


def ranks_by_distance(features):
    distances = cdist(features, features)
    return ranks_of(distances.max(axis=1, keepdims=True) - distances)


def evidence_of(ranks, k):
    offset = 1 + k / 10
    return np.log(np.maximum((min(10 * k, len(ranks)) + offset) / (ranks + offset), 1))


def steps_of(evidence, k):
    ranks, decay = ranks_of(evidence + evidence.T / 2), 1 + k / 10
    weights = np.exp(-ranks / decay) * (ranks <= np.ceil(5 * decay))
    weights = np.minimum(weights, weights.T) + weights / 10
    return weights / weights.sum(axis=1, keepdims=True)


def overlaps_of(visits):
    roots = np.sqrt(np.maximum(visits, 0) / visits.sum(axis=1, keepdims=True))
    return roots @ roots.T


def short_overlaps(steps):
    return overlaps_of(sum(np.linalg.matrix_power(steps, t) for t in range(7)))


def plain_fusion(views, rows, weights, k, engine, denoise):
    n = 1 + max(map(max, rows))
    total, shared = np.zeros((n, n)), np.zeros((n, n))
    for features, held, weight in zip(views, rows, weights, strict=True):
        given = evidence_of(ranks_by_distance(features), k)
        denoised = evidence_of(ranks_of(short_overlaps(steps_of(given, k))), k)
        total[np.ix_(held, held)] += weight * (given + denoise * denoised)
        shared[np.ix_(held, held)] += weight
    steps = steps_of(total / np.sqrt(np.where(shared > 0, shared, 1)), k)
    if engine == "sparse":
        return short_overlaps(steps)
    return overlaps_of(np.linalg.inv(np.eye(n) - 0.95 * steps))


@pytest.mark.parametrize("engine", ["exact", "sparse"])
@pytest.mark.parametrize(("lacking", "denoise"), [(0, False), (12, False), (12, True)])
def test_the_method_follows_its_equations(engine, lacking, denoise):
    random = np.random.default_rng(lacking)
    shared = random.normal(size=(70, 3))
    # Ties may fall either way. Sums would tie for pairs in one view only, or if 10 divided K.
    rows = [np.arange(70), np.arange(lacking, 70), np.arange(70)]
    views = [shared[held] + 0.5 * random.normal(size=(len(held), 3)) for held in rows]
    weights = [0.53, 0.31, 0.16]
    model = MetricFusion(2, n_neighbors=23, weights=weights, engine=engine, denoise=denoise)
    affinity = model.fit(list(map(pd.DataFrame, views, rows))).affinity_
    affinity = affinity.toarray() if engine == "sparse" else affinity
    expected = plain_fusion(views, rows, weights, 23, engine, denoise)
    np.testing.assert_allclose(affinity, expected, atol=2e-4)


@pytest.mark.parametrize("diagonal", [0, 0.3, -np.inf])
def test_products_keep_the_largest_entries_of_each_row(diagonal):
    left, right = (
        sparse.random_array((600, 600), density=0.01, random_state=s).tocsr() for s in (0, 1)
    )
    expected = (left @ right).toarray()
    expected[np.diag_indices(600)] += diagonal
    expected[expected < np.sort(expected, axis=1)[:, [-30]].clip(0)] = 0
    kept = as_sparse(*largest_products(left, right, 30, diagonal))
    np.testing.assert_allclose(kept.toarray(), expected, rtol=1e-5)


def test_tied_products_fill_a_row_and_never_displace_a_larger_one():
    row = sparse.csr_array([[1.0, 1, 1, 1, 2, 1]])
    _, values = largest_products(row, sparse.eye_array(6, format="csr"), 3)
    assert sorted(values[0]) == [1, 1, 2]


def test_long_overlaps_across_panels():
    random = np.random.default_rng(0)
    steps = sparse.random_array((600, 600), density=0.02, random_state=random).toarray()
    steps /= steps.sum(axis=1, keepdims=True)
    order = random.permutation(600)
    result = walks.long_overlaps(sparse.csr_array(steps, dtype=np.float32), order)
    expected = overlaps_of(np.linalg.inv(np.eye(600) - 0.95 * steps))
    np.testing.assert_allclose(result[np.ix_(order, order)], expected, atol=1e-4)
    assert (result == result.T).all()


@pytest.mark.parametrize("metric", ["euclidean", "precomputed", "similarity"])
def test_search_in_blocks_finds_the_nearest(metric, monkeypatch):
    monkeypatch.setattr(exact, "_ENTRIES_PER_BLOCK", 1)
    random = np.random.default_rng(0)
    features = random.normal(size=(150, 4))
    distances = cdist(features, features)
    matrix = {"euclidean": features, "precomputed": distances, "similarity": np.exp(-distances)}
    lists = search(view_of(matrix[metric], metric)).positions
    np.testing.assert_array_equal(lists, distances.argsort(axis=1)[:, 1:101])


def test_ties_are_drawn_evenly_and_ties_for_last_are_left_out():
    groups = np.repeat([0, 1], [300, 20])
    distances = (groups[:, None] != groups).astype(float)
    lists = search(view_of(distances, "precomputed")).positions
    assert (lists >= 0).sum(axis=1).tolist() == [100] * 300 + [19] * 20
    times_listed = np.bincount(lists[:300].ravel())
    assert len(times_listed) == 300
    assert 65 < times_listed.min() <= times_listed.max() < 135


@pytest.mark.parametrize("members", [4, 10, 30])
def test_the_neighbourhood_is_a_class(members, blobs):
    (features,), _ = blobs([members] * (360 // members), n_views=1, noise=0.3)
    lists = cdist(features, features).argsort(axis=1)[:, 1:101]
    assert neighborhood_size(lists) == members - 1


def test_a_hub_links_only_its_longest_visitors(monkeypatch):
    monkeypatch.setattr(walks, "_MAX_VISITORS", 3)
    shares = np.zeros((8, 8), np.float32)
    shares[:, 0] = np.arange(1, 9)
    lists, _ = walks.largest_overlaps(sparse.csr_array(shares))
    assert lists[0, :4].tolist() == [7, 6, 5, -1]


def test_steps_are_the_same_from_a_graph_in_parts(monkeypatch):
    evidence = sparse.random_array(
        (300, 300), density=0.1, random_state=0, dtype=np.float32
    ).toarray()
    np.fill_diagonal(evidence, 0)
    monkeypatch.setattr(walks, "_ROWS_PER_PART", 80)
    steps = walks.transitions(sparse.csr_array(evidence), 23)
    np.testing.assert_allclose(steps.toarray(), steps_of(evidence, 23), rtol=1e-5)


def test_agreement_is_the_correlation_of_what_rows_and_columns_leave():
    random = np.random.default_rng(0)
    points = random.normal(size=(90, 3))
    ranks = [ranks_by_distance(points + random.normal(size=points.shape)) for _ in range(2)]
    by_rank = 1 / np.arange(1, 16)
    found = agreement([own.argsort(axis=1)[:, :15] for own in ranks], by_rank).correlations[0, 1]
    pairs = np.argwhere(~np.eye(90, dtype=bool))
    effects = np.hstack([np.eye(90)[side] for side in pairs.T])
    values = np.transpose([((own <= 15) / own)[*pairs.T] for own in ranks])
    left = values - effects @ np.linalg.lstsq(effects, values)[0]
    assert found == pytest.approx(np.corrcoef(left.T)[0, 1], abs=1e-3)


def test_closure_is_the_best_share_of_steps_that_stay():
    lists = ranks_by_distance(np.random.default_rng(0).normal(size=(60, 2))).argsort(axis=1)[:, :20]
    lists[::7, 12:] = -1

    def closure(sample, k):
        near = lists[sample, :k][lists[sample, :k] >= 0]
        return (np.isin(lists[near, :k], [sample, *near]).sum() / k**2 - k / 60) / (1 - k / 60)

    expected = [max(closure(sample, k) for k in range(3, 21)) for sample in range(60)]
    np.testing.assert_allclose(closures(lists, np.arange(60)), expected, rtol=1e-5)
