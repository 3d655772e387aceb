import numpy as np
import pandas as pd
import pytest

import equations
from metricfuse import CrossDiffusion, InputError
from metricfuse.data.lists import checked_lists, topped_up
from metricfuse.fusion.affinity import rank_graph
from metricfuse.io import store


def random_lists(n, length, seed):
    random = np.random.default_rng(seed)
    return np.array([random.permutation(np.delete(np.arange(n), i))[:length] for i in range(n)])


def plain_weights(lists, k):
    weights = np.eye(len(lists))
    for sample, others in enumerate(lists):
        for rank, other in enumerate(others, 1):
            weights[sample, other] = np.exp(-rank / k)
    return weights


def fused(views, **settings):
    return CrossDiffusion(5, metric="neighbors", **settings).fit(views).affinity_


@pytest.mark.parametrize("length", [2, 12], ids=["shorter than K", "longer than K"])
def test_lists_diffuse_as_the_equations_say(length):
    views = [random_lists(37, length, seed) for seed in (0, 1)]
    expected, _ = equations.cross_diffusion([plain_weights(v, 5) for v in views], 5, 1, 20)
    np.testing.assert_allclose(fused(views), expected, atol=1e-5)


def test_the_sample_itself_gaps_and_repeats_take_no_rank():
    lists = checked_lists([[0, 2, 2, 1], [2, -1, 1, 0], [-1, -1, -1, -1]])
    assert lists.tolist() == [[2, 1, -1, -1], [2, 0, -1, -1], [-1, -1, -1, -1]]
    expected = np.exp(-np.array([[0, 2, 1], [2, 0, 1], [np.inf, np.inf, 0]]) / 2)
    np.testing.assert_allclose(rank_graph(lists, 2).weights, expected, rtol=1e-6)


def test_tables_of_ids_are_joined_by_id():
    views, ids = (
        [random_lists(20, 6, seed) for seed in (0, 1)],
        np.array(list("abcdefghijklmnopqrst")),
    )
    tables = [pd.DataFrame(ids[view], ids) for view in views]
    tables[1].iloc[3, -1], views[1][3, -1] = None, -1
    np.testing.assert_array_equal(fused([tables[0], tables[1][::-1]]), fused(views))


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ([[1], [2]], "sample 1 lists 2, but positions run from 0 to 1"),
        ([[0.5], [0.0]], "whole numbers"),
        ([[1], [0, 2], [0]], "pad them with -1"),
        (pd.DataFrame([["b"], ["c"]], ["a", "b"]), "row 2 lists 'c', which is not a sample"),
    ],
)
def test_bad_lists_are_named(lists, message):
    with pytest.raises(InputError, match=rf"views\[0\]: .*{message}"):
        fused([lists])


def test_stored_lists_follow_their_ids(tmp_path):
    store.save(tmp_path / "v.npz", ["a", "b", "c"], neighbors=np.array([[2, 1], [0, -1], [1, 0]]))
    stored = store.load(tmp_path / "v.npz")
    view = stored.view("v").among(np.array([2, 0, 1]))
    assert view.ids == ["c", "a", "b"]
    assert (view.matrix.tolist(), view.kind) == ([[2, 1], [0, 2], [1, -1]], "neighbors")
    matrix, is_distance = stored.ranking()
    assert not is_distance
    assert np.argsort(-matrix).tolist() == [[0, 2, 1], [1, 0, 2], [2, 1, 0]]


def test_short_lists_are_topped_up_rank_by_rank():
    reserves = [np.array([[5, 6, 7]]), np.array([[8, -1, -1]])]
    assert topped_up(np.array([[5, -1, -1, -1]]), reserves).tolist() == [[5, 8, 6, 7]]
