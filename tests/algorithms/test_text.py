import pickle

import numpy as np
import polars as pl
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from recsys.algorithms import ALGORITHMS
from recsys.bands import read_numbers
from recsys.content import Content
from recsys.errors import Problem
from recsys.harness import recommend
from recsys.matrices import unit_rows
from recsys.text import WEIGHTINGS, count_terms, english_stop_words, plain_text
from tests.algorithms.worlds import fold_of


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


def alike(stop_words=None, **attributes):
    """Return the pairs of items that share a term."""
    vectors = Content(pl.DataFrame(attributes), stop_words).vectors()
    return np.argwhere(np.triu((vectors @ vectors.T).toarray(), 1)).tolist()


@pytest.mark.parametrize(
    "texts",
    [
        ["รองเท้าวิ่งนุ่ม", "ซื้อรองเท้ากีฬา", "เคสโทรศัพท์"],
        ["ພາສາລາວ", "ປະເທດລາວ", "ກິນເຂົ້າ"],
        ["ភាសាខ្មែរ", "ម្ហូបខ្មែរ", "សៀវភៅ"],
        ["မြန်မာစာ", "မြန်မာပြည်", "ထမင်း"],
        ["ランニングシューズ", "テニスシューズ", "スマホケース"],
        ["あかいりんご", "りんごあめ", "みかん"],
        ["ｶﾞｲﾄﾞﾌﾞｯｸ", "ガイドマップ", "ｶﾒﾗ"],
        ["ＵＳＢケーブル", "usb hub", "カメラ"],
        ["हिन्दी किताब", "नई किताब", "किताबें"],
    ],
)
def test_texts_in_any_script_are_alike_when_they_share_a_word(texts):
    assert alike(text=texts) == [[0, 1]]


def test_a_script_without_spaces_gives_overlapping_pairs_after_stop_words_go():
    counts = count_terms(pl.Series(["アイウアイ", "イウ です"]), ["です"])
    assert counts.toarray().tolist() == [[2, 1, 1], [0, 1, 0]]  # アイ, イウ, ウア


@pytest.mark.parametrize(
    "values",
    [
        [3, 3, 4],
        [0, 0, 2],
        [3.5, 3.5, 3.0],
        ["M", " m", "L"],
        ["A+", "A+", "A-"],
        ["$$", "$$", "$"],
        ["IT", "IT", "US"],
        ["no", "no", "sv"],
        ["s, m, xl", "m;l", "xs"],
        [["Finance", "IT"], ["IT"], ["Law"]],
        [[1, 2], [2, 3], [4]],
    ],
)
def test_a_short_code_is_a_term(values):
    assert alike(code=values) == [[0, 1]]


def test_stray_words_and_missing_values_are_no_codes():
    assert alike(tags=[["origin", "of"], ["theory", "of"], ["it is", "species"], ["it is"]]) == []
    assert alike(size=["-", "-", "N/A", "N/A", "", "", None, "M"]) == []


def test_a_code_belongs_to_its_attribute():
    assert alike(size=["3", "3", "4"], floor=["4", "5", "3"]) == [[0, 1]]


@pytest.mark.parametrize(
    ("yes", "no"), [(1, 0), (1.0, 0.0), (True, False), ("Yes", "No"), ("Y", "N"), ("true", None)]
)
def test_only_the_same_yes_makes_items_alike(yes, no):
    assert alike(comedy=[yes, yes, no, no, no], drama=[no, no, yes, yes, no]) == [[0, 1], [2, 3]]


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["19.99", "1,299.00", "$4.50", "4,50", " 7 "], [19.99, 1299, 4.5, 4.5, 7]),
        (["1,299", "999", "1,29,999"], [1299, 999, 129999]),
        (["1.299", "4,50 €", "1 299,50", "R$ 1\u00a0000"], [1299, 4.5, 1299.5, 1000]),
        (["-3", "\u22122.5", "-$1", "+.5", "1e-05", "USD 2"], [-3, -2.5, -1, 0.5, 1e-5, 2]),
        (["2 kg", "0.5KG", "3", "N/A", "", None], [2, 0.5, 3, np.nan, np.nan, np.nan]),
    ],
)
def test_numbers_are_read_as_people_write_them(texts, numbers):
    assert read_numbers(pl.Series(texts)) == pytest.approx(numbers, nan_ok=True)


@pytest.mark.parametrize(
    "texts",
    [
        ["1984", "300", "Jaws", "Apollo 13"],
        ["12 407 9", "12 407", *map(str, range(20))],
        ["a1", "a2", "a3"],
        ["500 g", "2 kg", "1 kg", "20 g"],
        ["2024-01-05", "2024-02-01"],
        [None, "n/a"],
    ],
)
def test_other_columns_are_not_numbers(texts):
    assert read_numbers(pl.Series(texts)) is None


def cosines(values):
    units = unit_rows(Content(pl.DataFrame({"value": values})).vectors())
    return (units @ units.T).toarray()


@pytest.mark.parametrize(
    "values",
    [[f"${1.1**n:,.0f}.99" for n in range(30, 94)], range(1950, 2014), np.arange(-8, 8, 0.25)],
)
def test_near_numbers_are_alike_and_far_ones_are_not(values):
    found = cosines(values)
    assert np.diagonal(found, 1).min() > 0.4 > np.diagonal(found, 4).max()
    assert np.diagonal(found, 8).min() > 0
    assert not np.triu(found, 16).any()


def test_equal_ids_are_far_more_alike_than_neighbouring_ones():
    brands = np.arange(200) % 40
    found, is_equal = cosines(brands), brands[:, None] == brands
    assert found[is_equal].min() > 3 * found[~is_equal].max()


def test_among_numbers_a_word_stays_a_word_and_a_gap_is_nothing():
    prices = ["free", "Free", "NaN", "NaN", None, *(f"{n}.5" for n in range(20))]
    assert [pair for pair in alike(price=prices) if pair[0] < 5] == [[0, 1]]


def test_a_number_belongs_to_its_attribute():
    assert alike(price=[9.5, 9.5, None, None], weight=[None, None, 9.5, 9.5]) == [[0, 1], [2, 3]]


@pytest.mark.parametrize("algorithm", ["upa", "sup"])
def test_a_taste_that_follows_price_is_found(algorithm):
    rng = np.random.default_rng(0)
    users, items, k = 200, 500, 10
    prices = rng.lognormal(4, 1.5, items)
    gaps = np.abs(np.log(prices / rng.choice(prices, (users, 1))))
    liked = rng.permuted(gaps.argsort()[:, :50], axis=1)
    train = np.zeros((users, items))
    np.put_along_axis(train, liked[:, :5], 1, axis=1)
    content = Content(pl.DataFrame({"price": [f"${price:,.2f}" for price in prices]}))
    listed = recommend(ALGORITHMS[algorithm](), fold_of(train), content, k).matrix().toarray()
    precision = np.count_nonzero(np.take_along_axis(listed, liked[:, 5:], axis=1)) / (users * k)
    assert precision > 8 * 45 / 495


def mixed_items():
    rng = np.random.default_rng(0)
    words = ["sea", "war", "the", "caf&eacute;", "Ann Lee", "シューズ", "รองเท้า", "猫", "IT", "x"]
    return pl.DataFrame(
        {
            "blurb": [" ".join(rng.choice(words, 4)) for _ in range(30)],
            "tags": [rng.choice(words, 2).tolist() for _ in range(30)],
            "size": rng.choice(["S", "M", "XL"], 30),
            "flag": [*rng.integers(2, size=29), 2],  # yes and no, but for the last item
            "price": [f"{price:.2f}" for price in rng.lognormal(3, 1, 29)] + ["n/a"],
            "year": rng.integers(1990, 2000, 30),
            "pages": [
                str(row) if row % 2 == 0 else "sea war" for row in range(30)
            ],  # even: numbers
        }
    )


def cells(matrix):
    return matrix.shape, matrix.indptr.tolist(), matrix.indices.tolist(), matrix.data.tobytes()


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize("whole_values", [None, ["tags", "flag"]])
def test_some_rows_have_the_vectors_that_they_would_have_alone(weighting, whole_values):
    items, rows = mixed_items(), np.arange(0, 28, 2)
    settings = None, weighting, whole_values, {"size": 0.3}
    content = Content(items, ["sea"])
    content.vectors(*settings)
    some, alone = content.only(rows), Content(items[rows], ["sea"])
    for same in (some, some.copy(), pickle.loads(pickle.dumps(some))):
        assert cells(same.vectors(*settings)) == cells(alone.vectors(*settings))
        assert same.texts() == alone.texts()
    fewer = Content(items[rows[3:]], ["sea"])
    assert cells(some.only(np.arange(3, 14)).vectors(*settings)) == cells(fewer.vectors(*settings))
    assert content.only(np.arange(30)) is content


def test_nothing_done_to_a_copy_reaches_the_original_or_a_later_copy():
    content = Content(mixed_items())
    copy = content.copy()
    vectors = copy.vectors()
    vectors.data[:] = vectors.indices[:] = vectors.indptr[:] = 0
    copy.items[0, "blurb"] = "changed"
    copy.items.drop_in_place("size")
    copy.once("key", lambda: "the copy's")
    for other in (content, content.copy()):
        assert other.items.equals(mixed_items())
        assert cells(other.vectors()) == cells(Content(mixed_items()).vectors())
        assert other.once("key", lambda: "its own") == "its own"


def test_copies_and_subsets_do_not_tokenise_again(monkeypatch):
    content = Content(mixed_items())
    expected = cells(content.copy().vectors())
    monkeypatch.delattr("recsys.text.count_terms")
    assert cells(content.copy().vectors()) == expected
    assert content.only(np.arange(20)).vectors().nnz > 0
