import numpy as np

from metricfuse._core.sharing import shared, sharing
from metricfuse.projection import fused_methods, methods
from metricfuse.projection.baselines import forest


def test_a_step_is_taken_once_for_equal_data_and_only_while_sharing():
    taken = []

    @shared(2)
    def step(values, factor):
        taken.append(values[0] * factor)
        return values * factor

    with sharing():
        for value, factor in [(1, 1), (2, 1), (1, 1), (1, 3), (1, 1), (2, 1)]:
            assert step(np.full(3, value), factor=factor).tolist() == [value * factor] * 3
    assert taken == [1, 2, 3, 2]
    step(np.full(3, 2), factor=1)
    assert len(taken) == 5


def test_projections_that_share_steps_give_what_they_give_alone():
    X = np.random.default_rng(0).normal(size=(80, 6)) + 4 * np.eye(6)[np.arange(80) % 3]
    trees = {"n_trees": 5}
    runs = [
        (methods.adaam, {"n_neighbors": 3}),
        (methods.adaam, {"n_neighbors": 30}),
        (methods.knn, {"n_neighbors": 5}),
        (fused_methods.adaam_fused, {}),
        (fused_methods.knn_fused, {}),
        (forest.clustrf_bi, trees),
        (forest.clustrf_strct, trees),
    ]
    with sharing():
        together = [method(X, 3, seed=0, **settings) for method, settings in runs]
    for found, (method, settings) in zip(together, runs, strict=True):
        np.testing.assert_array_equal(found, method(X, 3, seed=0, **settings))
