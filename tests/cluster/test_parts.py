"""The numerical parts of `metricfuse fuse`, against plain NumPy."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import ArpackNoConvergence
from scipy.spatial.distance import cdist

from metricfuse.cluster import spectrum
from metricfuse.cluster.neighbor_graph import cluster_neighbors
from metricfuse.fusion.partial import PartialView, completed_views
from metricfuse.graph.views import View
from metricfuse.own.neighbors import Neighbors


def test_a_view_borrows_only_the_pairs_that_it_lacks():
    random, n, k = np.random.default_rng(0), 300, 5
    held = [np.flatnonzero(random.random(n) < share) for share in (0.7, 0.6, 0.5)]
    features = [random.normal(size=(len(rows), 2 + 9 * v)) for v, rows in enumerate(held)]
    own, units = np.full((3, n, n), np.nan), np.empty((3, 1, 1))
    for view, (rows, x) in enumerate(zip(held, features, strict=True)):
        distances = cdist(x, x)
        scales = np.sort(distances)[:, 1 : k + 1].mean(axis=1)
        w = np.exp(-(distances**2) / (0.36 * ((scales[:, None] + scales) / 2) ** 2))
        own[view][np.ix_(rows, rows)], units[view] = w, np.sort(w)[:, -k:-1].mean()
    mean = np.ma.masked_invalid(own / units).mean(axis=0).filled(0)
    expected = np.where(np.isnan(own), np.minimum(mean * units, 1), own)
    expected[:, range(n), range(n)] = 1
    views = [PartialView(View(x, "euclidean"), r) for x, r in zip(features, held, strict=True)]
    completed = [view.matrix for view in completed_views(views, n, k, 0.36)]
    np.testing.assert_allclose(completed, expected, atol=1e-6)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_lists_hold_the_largest_positive_entries_and_ties_go_to_the_first(convert):
    random = np.random.default_rng(0)
    matrix = random.integers(1, 5, (300, 300)) * (random.random((300, 300)) < 0.03)
    found = Neighbors.from_similarities(convert(matrix), 8)
    np.fill_diagonal(matrix, 0)
    best = np.argsort(-matrix, axis=1, kind="stable")[:, :8]
    scores = np.take_along_axis(matrix, best, axis=1)
    assert (found.scores == scores).all()
    assert (found.positions == np.where(scores > 0, best, -1)).all()


def test_short_lists_are_topped_up_rank_by_rank():
    lists = Neighbors(np.array([[5, -1, -1, -1]]), np.array([[1.0, 0, 0, 0]]))
    lists.top_up([np.array([[5, 6, 7]]), np.array([[8, -1, -1]])])
    assert lists.positions.tolist() == [[5, 8, 6, 7]]


@pytest.mark.filterwarnings("ignore:the eigenvectors did not converge")
@pytest.mark.parametrize("solver", ["direct", "lanczos", "fallback"])
def test_the_spectrum_of_a_graph_in_pieces_is_complete(monkeypatch, solver):
    def stalls(*_, **__):
        raise ArpackNoConvergence("stalled", [], [])

    if solver != "direct":
        monkeypatch.setattr(spectrum, "_DIRECT_LIMIT", 0)
    if solver == "fallback":
        monkeypatch.setattr(spectrum, "eigsh", stalls)
    points = np.random.default_rng(0).random((3, 100, 2))
    w = sparse.block_diag([np.exp(-20 * cdist(x, x)) for x in points]).toarray()
    values, vectors = spectrum.leading_spectrum(sparse.csr_array(w), np.arange(300) // 100, 8, 0)
    normalised = w / np.sqrt(np.outer(w.sum(axis=1), w.sum(axis=1)))
    np.testing.assert_allclose(values, np.linalg.eigvalsh(normalised)[::-1][:8], atol=1e-6)
    np.testing.assert_allclose(normalised @ vectors, vectors * values, atol=1e-4)


def test_many_small_pieces_make_no_giant_cluster():
    n = 400
    positions = np.arange(n)[:, None] // 4 * 4 + (np.arange(n)[:, None] + [1, 2, 3]) % 4

    def unknown(samples):
        return np.ones((len(samples),) * 2)

    found = cluster_neighbors(positions, np.ones((n, 3)), 5, 0, unknown)
    assert (found.n_pieces, found.suggested) == (100, 100)
    assert (found.labels[positions] == found.labels[:, None]).all()
    assert np.bincount(found.labels).max() < n / 3
    assert cluster_neighbors(positions, np.ones((n, 3)), None, 0, unknown).labels.max() == 99
