import numpy as np
import pytest
from scipy import sparse

import equations
from metricfuse import InputError, pairwise_distances

METRICS = ["euclidean", "manhattan", "l0.5", "l1.5", "l3", "cosine", "chi2"]
FORMS = {"dense": np.asarray, "sparse": sparse.coo_matrix}


def mostly_zero(n, metric, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, 23)) * (random.random((n, 23)) < 0.4)
    x[:, 0] = 1
    return np.abs(x) if metric == "chi2" else x


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("metric", METRICS)
class TestEveryMetric:
    def test_equals_its_formula(self, metric, form):
        x = mostly_zero(150, metric)
        result = pairwise_distances(form(x), metric=metric)
        np.testing.assert_allclose(result, equations.distances(x, x, metric), 1e-9, 1e-12)
        assert (result == result.T).all()
        assert not result.diagonal().any()

    def test_between_two_sets(self, metric, form):
        x, y = mostly_zero(70, metric), mostly_zero(9, metric, seed=1)
        expected = equations.distances(x, y, metric)
        np.testing.assert_allclose(pairwise_distances(form(x), y, metric=metric), expected, 1e-9)

    def test_copies_are_at_distance_zero(self, metric, form):
        x = np.tile(mostly_zero(40, metric) * 1e3, (2, 1))
        assert not pairwise_distances(form(x), metric=metric).diagonal(40).any()

    def test_threads_change_nothing(self, metric, form, monkeypatch):
        x = form(mostly_zero(200, metric))
        threaded = pairwise_distances(x, metric=metric)
        monkeypatch.setenv("OMP_NUM_THREADS", "1")
        assert (pairwise_distances(x, metric=metric) == threaded).all()


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
class TestHardValues:
    def test_a_large_offset_costs_no_accuracy(self, form):
        x = np.random.default_rng(0).normal(size=(30, 5)) + 1e8
        np.testing.assert_allclose(pairwise_distances(form(x)), equations.distances(x, x, "l2"))

    def test_a_high_power_does_not_overflow(self, form):
        result = pairwise_distances(form(np.array([[0, 0], [3e5, 1e5]])), metric="l200")
        assert result[0, 1] == pytest.approx(3e5)

    def test_zero_rows_are_orthogonal_to_the_rest(self, form):
        result = pairwise_distances(form(np.array([[0, 0], [0, 0], [3, 4]])), metric="cosine")
        assert result.tolist() == [[0, 0, 1], [0, 0, 1], [1, 1, 0]]

    def test_bytes_do_not_wrap_around(self, form):
        assert pairwise_distances(form(np.uint8([[0], [200]])), metric="l1")[1, 0] == 200

    @pytest.mark.parametrize(
        ("value", "metric", "message"),
        [(np.nan, "l2", "finite"), (np.inf, "l1", "finite"), (-1, "chi2", "negative")],
    )
    def test_a_bad_entry_is_named(self, form, value, metric, message):
        x = np.ones((4, 3))
        x[2, 1] = value
        with pytest.raises(InputError, match=f"sample 2, column 1 .*{message}"):
            pairwise_distances(form(x), metric=metric)


def test_repeated_sparse_entries_add_up_and_the_input_is_left_alone():
    x = sparse.csr_array(([1.0, 2.0, 0.0], [1, 1, 0], [0, 2, 3]), shape=(2, 2))
    assert pairwise_distances(x, metric="chi2")[0, 1] == pytest.approx(1.5)
    assert x.data.tolist() == [1, 2, 0]


@pytest.mark.parametrize("metric", ["euclidian", "l0", "l-1", "l", None])
def test_an_unknown_metric_is_refused(metric):
    with pytest.raises(InputError, match="unknown metric"):
        pairwise_distances(np.eye(2), metric=metric)


def test_a_matrix_that_cannot_fit_is_refused_at_once():
    with pytest.raises(InputError, match=r"needs about 72,000\.0 GB"):
        pairwise_distances(np.zeros((3_000_000, 1)))
