import numpy as np

from metricfuse.cluster.stage import find_clusters
from metricfuse.neighbors.walks import WalkGraph


def test_many_small_pieces_make_no_giant_cluster():
    n = 400
    positions = np.arange(n)[:, None] // 4 * 4 + (np.arange(n)[:, None] + [1, 2, 3]) % 4
    graph = WalkGraph.of_lists(positions, 3)

    def unknown(samples):
        return np.ones((len(samples),) * 2)

    found = find_clusters(graph, 5, 0, unknown, n_resamples=0)
    assert (found.n_pieces, found.suggested) == (100, 100)
    assert (found.labels[positions] == found.labels[:, None]).all()
    assert np.bincount(found.labels).max() < n / 3
    assert find_clusters(graph, None, 0, unknown, n_resamples=0).labels.max() == 99
