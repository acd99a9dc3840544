import numpy as np
import polars as pl
import pytest
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from recsys.content import Content
from recsys.errors import Problem
from recsys.text import count_terms, english_stop_words


def test_the_stop_words_are_scikit_learns():
    assert english_stop_words() == ENGLISH_STOP_WORDS


def test_counts_are_scikit_learns():
    texts = ["The Cat's cat, CAT!", "a b x_y 42 well-known", "", "Café crème café", "Привет 猫猫"]
    expected = CountVectorizer(stop_words="english").fit_transform(texts).toarray()
    assert (count_terms(pl.Series(texts), english_stop_words()).toarray() == expected).all()


def test_weights_by_hand():
    texts = ["cat cat dog all", "cat all", "dog lonely all", "dog all"]
    cat, dog = np.log(4 / 2), np.log(4 / 3)
    weights = Content(pl.DataFrame({"text": texts})).vectors().toarray()
    assert weights == pytest.approx(np.array([[2 * cat, dog], [cat, 0], [0, dog], [0, dog]]))


def test_attributes_are_concatenated_before_rare_terms_are_dropped():
    apart = pl.DataFrame({"title": ["cat", "dog", None], "tags": [["big dog"], None, ["cat", "x"]]})
    together = pl.DataFrame({"text": ["cat big dog", "dog", "cat x"]})
    assert Content(apart).vectors(["title"]).nnz == 0
    assert (Content(apart).vectors().toarray() == Content(together).vectors().toarray()).all()


def test_a_missing_attribute_is_named():
    with pytest.raises(Problem, match="blurb"):
        Content(pl.DataFrame({"title": ["cat"]})).vectors(["blurb"])
