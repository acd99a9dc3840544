import numpy as np
import polars as pl
import pytest
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from recsys.content import Content
from recsys.errors import Problem
from recsys.text import count_terms, english_stop_words, plain_text


def test_the_stop_words_are_scikit_learns():
    assert english_stop_words() == ENGLISH_STOP_WORDS


def test_counts_are_scikit_learns():
    texts = ["The Cat's cat, CAT!", "a b x_y 42 well-known", "", "Café crème café", "Привет мир"]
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


def test_html_is_not_vocabulary():
    marked = (
        '<p class="x">Caf&eacute;<br/>bar &amp; grill</p><style>p {color: red}</style> 1 < 22 > 3'
    )
    texts = plain_text(pl.Series([marked, "cafe\u0301", None])).to_list()
    assert [text and text.split() for text in texts] == [
        ["Café", "bar", "&", "grill", "1", "<", "22", ">", "3"],
        ["café"],
        None,
    ]


def test_other_languages():
    german = pl.DataFrame({"text": ["Die Katze", "die Katze", "der Hund"]})
    assert Content(german).vectors().shape[1] == 2
    assert Content(german, stop_words=["Die", "der"]).vectors().shape[1] == 1
    assert Content(pl.DataFrame({"text": ["黑猫", "白猫", "狗"]})).vectors().nnz == 2


def test_other_weightings_by_hand():
    content = Content(pl.DataFrame({"text": ["cat cat cat", "cat", "other"]}))
    idf = np.log(3 / 2)
    assert content.vectors(weighting="sublinear").data == pytest.approx([2 * idf, idf])
    bm25 = [3 * 2.2 / (3 + 1.2 * (0.25 + 0.75 * 3 / 2)), 2.2 / (1 + 1.2 * (0.25 + 0.75 / 2))]
    assert content.vectors(weighting="bm25").data == pytest.approx(np.array(bm25) * idf)


def test_a_whole_value_is_one_term_and_attributes_can_be_weighed():
    stars = [["Ann Lee", "Bo Li"], ["ann  lee"], ["Ann Li"]]
    content = Content(pl.DataFrame({"stars": stars, "title": ["sea", "war", "war"]}))
    weights = content.vectors(whole_values=["stars"], weights={"stars": 3}).toarray()
    assert weights == pytest.approx(np.array([[3, 0], [3, 1], [0, 1]]) * np.log(3 / 2))
