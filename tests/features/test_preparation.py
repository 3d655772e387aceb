import io
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.datasets import load_digits
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from metricfuse._core.errors import InputError
from metricfuse.data.view import View
from metricfuse.features.preparation import Preparation, fit_preparation

RANDOM = np.random.default_rng(0)
NORMAL = RANDOM.normal(size=(60, 30))
DATA = {
    "measurements": (NORMAL * np.logspace(-3, 3, 30), "continuous", "zscore", "euclidean"),
    "embeddings": (normalize(NORMAL), "continuous", "none", "cosine"),
    "pixels": (load_digits().data[:60], "continuous", "none", "euclidean"),
    "ages": (RANDOM.integers(20, 90, (60, 3)), "continuous", "zscore", "euclidean"),
    "weights": (NORMAL * (NORMAL > 1.5), "continuous", "none", "cosine"),
    "words": (RANDOM.negative_binomial(0.1, 0.3, (60, 200)), "counts", "tfidf", "cosine"),
    "reads": (np.round(np.exp(4 + 2 * NORMAL)), "counts", "log", "euclidean"),
    "mutations": (NORMAL > 1, "binary", "none", "cosine"),
    "answers": (NORMAL[:, :5] > 0, "binary", "none", "euclidean"),
}


def view_of(values):
    matrix = np.array(values, dtype=float)
    ids, columns = ([f"{p}{i}" for i in range(n)] for p, n in zip("sg", matrix.shape, strict=True))
    return View(matrix, name="rna", ids=ids, has_ids=True, columns=columns)


def prepared(view, **options):
    return sparse.csr_array(fit_preparation(view, **options).apply(view)).toarray()


@pytest.mark.parametrize("name", DATA)
def test_defaults_depend_on_the_values_not_their_order_or_storage(name):
    values, *expected = DATA[name]
    view = view_of(values)
    fitted = fit_preparation(view)
    assert [fitted.data_type, fitted.scaling, fitted.metric] == expected
    backwards = replace(view, ids=view.ids[::-1], matrix=view.matrix[::-1])
    np.testing.assert_array_equal(prepared(backwards)[::-1], prepared(view))
    thin = replace(view, matrix=sparse.csr_array(view.matrix))
    np.testing.assert_allclose(prepared(thin), prepared(view), atol=1e-12)


def test_the_scalings_match_their_definitions():
    np.testing.assert_allclose(prepared(view_of(NORMAL)), stats.zscore(NORMAL))
    words, reads = DATA["words"][0], DATA["reads"][0]
    weights = TfidfTransformer().fit(words).idf_
    np.testing.assert_allclose(prepared(view_of(words)), np.log1p(words) * weights)
    logs = np.log1p(1e4 * normalize(reads, "l1"))
    np.testing.assert_allclose(prepared(view_of(reads)), stats.zscore(logs))


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_extreme_units_change_nothing(size):
    np.testing.assert_allclose(prepared(view_of(size * NORMAL)), stats.zscore(NORMAL))


@pytest.mark.parametrize("scaling", ["zscore", "tfidf", "log"])
def test_constant_features_and_zero_rows_stay_finite(scaling):
    values = np.abs(NORMAL)
    values[0], values[:, 1] = 0, 0
    assert np.isfinite(prepared(view_of(values), scaling=scaling)).all()
    assert np.isfinite(prepared(view_of(np.zeros((3, 30))), scaling=scaling)).all()


def test_a_constant_feature_is_unused_for_new_samples_too():
    fitted = fit_preparation(view_of([[0.1, 1], [0.1, 2], [0.1, 3]]))
    assert fitted.apply(view_of([[99, 2]])).tolist() == [[0, 0]]
    assert "'g0'" in fitted.notes[-1]


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
def test_a_gap_is_named_or_imputed(storage):
    view = view_of([[1.5, 4], [2.5, np.nan], [3.5, 9], [4.5, 5]])
    view = replace(view, matrix=storage(view.matrix))
    with pytest.raises(InputError, match=r"view rna: sample 's1', column 'g1'.*impute"):
        fit_preparation(view)
    assert prepared(view, scaling="none", impute=True)[1].tolist() == [2.5, 5]
    with pytest.raises(InputError, match="sample 's1', column 'g1'"):
        fit_preparation(view_of(NORMAL[:, :2])).apply(view)


def test_new_samples_are_matched_by_feature_name():
    view = view_of(NORMAL)
    fitted = fit_preparation(view)
    extended = np.column_stack([NORMAL[:2, ::-1], [np.nan, 1]])
    new = replace(view, ids=["x", "y"], matrix=extended, columns=[*view.columns[::-1], "extra"])
    np.testing.assert_array_equal(fitted.apply(new), fitted.apply(view)[:2])
    with pytest.raises(InputError, match="lacks 1 of the fitted features: 'g29'"):
        fitted.apply(view_of(NORMAL[:, :29]))
    with pytest.raises(InputError, match="it has 31 features, and 30 were fitted"):
        fitted.apply(replace(new, columns=None))


@pytest.mark.parametrize("impute", [False, True])
def test_a_preparation_survives_as_plain_arrays(impute):
    view = view_of(DATA["words"][0])
    fitted, file = fit_preparation(view, impute=impute), io.BytesIO()
    np.savez(file, **fitted.arrays())
    file.seek(0)
    loaded = Preparation.from_arrays(dict(np.load(file, allow_pickle=False)))
    assert (loaded.metric, loaded.features, loaded.notes) == ("cosine", view.columns, fitted.notes)
    if impute:
        view.matrix[0] = np.nan
    np.testing.assert_array_equal(loaded.apply(view), fitted.apply(view))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metric": "hamming"}, "unknown metric"),
        ({"scaling": "minmax"}, "unknown scaling"),
        ({"scaling": "log"}, "zero or more"),
        ({"metric": "chi2"}, "zero or more"),
        ({"metric": "chi2", "scaling": "zscore"}, "negative values"),
    ],
)
def test_unsuitable_options(options, cause):
    with pytest.raises(InputError, match=f"view rna: .*{cause}"):
        fit_preparation(view_of(NORMAL), **options)
