import pytest

from metricfuse._core.errors import InputError
from metricfuse.features.terms import characters, words


def test_words_that_recur_are_counted_whatever_their_case():
    matrix, terms = words(["Red red wine", "A red rose", "a daisy"])
    assert terms == ["a", "red"]
    assert matrix.toarray().tolist() == [[0, 2], [1, 1], [1, 0]]


def test_new_texts_take_the_fitted_terms():
    assert words(["wine, red wine"], ["red", "rose", "wine"]).matrix.toarray().tolist() == [
        [1, 0, 2]
    ]


def test_other_scripts_keep_their_words_and_runs():
    assert words(["हिन्दी भाषा", "हिन्दी"]).terms == ["हिन्दी"]
    assert "天気予報" in characters(["明日の天気予報です", "天気予報を見る"]).terms


def test_texts_that_share_nothing_still_count_and_those_without_words_are_refused():
    assert words(["one", "two"]).terms == ["one", "two"]
    with pytest.raises(InputError, match="no words"):
        words(["!!", "?"])
