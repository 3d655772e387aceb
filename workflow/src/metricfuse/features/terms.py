"""Count the words, or the runs of characters, in texts. Preparation weighs them by tf-idf."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from metricfuse._core.errors import InputError

_MAX_TERMS = 100_000
# Longer runs are hashes and the like. Python's \w lacks the vowel signs of Indic scripts and Thai.
_LETTER = r"[\w\u0300-\u036f\u0900-\u0963\u0966-\u0e7f]"
_WORD = rf"(?<!{_LETTER}){_LETTER}{{1,40}}(?!{_LETTER})"


class Counts(NamedTuple):
    matrix: sparse.csr_array
    terms: list[str]


def words(texts: Sequence[str], terms: Sequence[str] | None = None) -> Counts:
    """`terms` are those of fitted texts. Without them, each that recurs is a column."""
    return _counts(texts, terms, token_pattern=_WORD)


def characters(texts: Sequence[str], terms: Sequence[str] | None = None) -> Counts:
    """Runs of three and four characters, which survive typos, endings and a lack of spaces."""
    return _counts(texts, terms, analyzer="char_wb", ngram_range=(3, 4))


def _counts(texts: Sequence[str], terms: Sequence[str] | None, **splitting: Any) -> Counts:
    # A term of one text makes it like no other, so it counts only where nothing recurs.
    for min_texts in (2, 1):
        counter = CountVectorizer(
            vocabulary=terms, min_df=min_texts, max_features=_MAX_TERMS, dtype=np.float32
        ).set_params(**splitting)
        try:
            matrix = counter.fit_transform(texts)
        except ValueError:
            continue
        return Counts(sparse.csr_array(matrix), counter.get_feature_names_out().tolist())
    raise InputError("the texts hold no words")
