"""The consensus tree against SciPy, scikit-learn and plain NumPy."""

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

from metricfuse.cluster import tree as module
from metricfuse.cluster.ensemble import Ensemble
from metricfuse.cluster.leiden import Network
from metricfuse.cluster.tree import Tree


@pytest.fixture(scope="module")
def links():
    forth = sparse.csr_array(kneighbors_graph(np.random.default_rng(0).random((90, 2)), 8))
    return (forth + forth.T).tocsr()


@pytest.fixture(scope="module")
def ensemble(links):
    # Nodes of several samples, as identical ones give.
    return Ensemble.of(Network.of(links)._replace(sizes=1.0 + np.arange(90) % 3), 0, 0, 0)


def test_the_linkage_is_the_average_one():
    apart = squareform(np.random.default_rng(0).random(40 * 39 // 2)).astype(np.float32)
    owners, expected = np.arange(40), cut_tree(linkage(squareform(apart), "average"))
    for step, (kept, other) in enumerate(module._average_linkage(apart, *np.ones((2, 40))), 1):
        owners[owners == other] = kept
        assert adjusted_rand_score(owners, expected[:, step]) == 1


@pytest.mark.parametrize("count", [2, 5, 20])
def test_a_cut_is_scored_by_the_definitions(count, ensemble, links):
    tree, runs = Tree.of(ensemble), ensemble.partitions
    groups, samples = tree.cut(count), np.repeat(np.arange(90), 1 + np.arange(90) % 3)
    assert np.bincount(groups[samples]).min() >= module.MIN_CLUSTER
    flat = runs.reshape(-1, 90)
    np.testing.assert_allclose(tree.apart, (flat[:, :, None] != flat[:, None]).mean(0), atol=1e-6)
    expected = [adjusted_rand_score(groups[samples], run[samples]) for run in runs[:, 0]]
    np.testing.assert_allclose(tree.agreement(ensemble)[count - 1, :, 0], expected, atol=1e-9)
    np.testing.assert_allclose(ensemble.agreement(groups)[:, 0], expected, atol=1e-9)

    matrix = links.toarray() / links.sum()
    excess = matrix - np.outer(matrix.sum(axis=0), matrix.sum(axis=0))
    modularity = excess[groups[:, None] == groups].sum()
    assert tree.modularity(ensemble)[count - 1] == pytest.approx(modularity, abs=1e-6)

    part = tree.smaller_part(count, ensemble.coarse.sizes)
    inside = np.isin(samples, part)[:, None]
    parts = (run[samples, None] == np.unique(run) for run in runs[:, 0])
    jaccard = [((own & inside).sum(axis=0) / (own | inside).sum(axis=0)).max() for own in parts]
    np.testing.assert_allclose(ensemble.recovery(part)[:, 0], jaccard)


def test_confidence_is_the_share_of_resamples_that_keep_a_label(ensemble):
    labels, runs = Tree.of(ensemble).cut(5), ensemble.partitions[7]
    kept = [
        [np.bincount(labels[run == p], ensemble.network.sizes[run == p]).argmax() for p in run]
        for run in runs
    ]
    expected = (np.array(kept) == labels).mean(axis=0)
    assert expected.min() < expected.max() == 1
    np.testing.assert_allclose(ensemble.confidence(labels, np.full(len(runs), 7)), expected)
