"""The verdict and the analyses behind it."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from pipelines.sources.bookshop.shop import Shop
from pipelines.warehouse.database import Database
from tests.evaluation.views import Views, filler
from tests.helpers import random_items, random_pairs

FAMILIES = {"cf": "collaborative", "knn": "collaborative", "sup": "content", "top": "baseline"}
SCORES = "recommender user_code value:double precision:double hit_rate:double"


def judged(scores, views=None):
    """Return views in which each recommender has these values of the primary metric, by user."""
    users = range(len(scores["cf"]))
    rows = [(name, u, own[u], own[u], own[u] > 0) for name, own in scores.items() for u in users]
    rows = [(*row[:4], float(row[4])) for row in rows]
    if views:
        return views.replace(user_scores=filler("user_scores", SCORES, rows))
    hidden = {(0, user): "a" for user in users}
    lists = {name: {} for name in scores}
    return Views(hidden, lists, [10], FAMILIES, user_scores=(SCORES, rows))


def noisy(seed, users=200, **means):
    rng = np.random.default_rng(seed)
    ease = rng.uniform(0.2, 1.8, users)
    return {
        name: (rng.random(users) < 0.3 * ease) * rng.uniform(0, mean, users)
        for name, mean in means.items()
    }


def test_equally_good_recommenders_seldom_have_a_winner():
    views, winners = None, 0
    for trial in range(200):
        views = judged(noisy(trial, cf=1, knn=1, sup=1, top=1), views)
        winners += views.records("verdict_figures")[0]["outcome"] != "cannot tell"
    assert winners <= 16


def test_tests_and_intervals_are_scipys_with_holms_correction():
    scores = noisy(0, cf=1, knn=0.8, sup=0.5, top=0.45)
    found = {(row["a"], row["b"]): row for row in judged(scores).records("comparisons")}
    tests = {pair: stats.ttest_rel(*map(scores.get, pair)) for pair in combinations(scores, 2)}
    floor = 0
    for done, (pair, test) in enumerate(sorted(tests.items(), key=lambda it: it[1].pvalue)):
        floor = max(floor, min(1, (len(tests) - done) * test.pvalue))
        row, expected = found[pair], (*test.confidence_interval(), test.pvalue, floor)
        assert (row["low"], row["high"], row["p"], row["p_holm"]) == pytest.approx(
            expected, rel=1e-5
        )
        assert found[pair[::-1]]["low"] == pytest.approx(-row["high"])


@pytest.mark.parametrize(
    ("scores", "outcome", "words"),
    [
        (noisy(0, cf=1, sup=0.3, top=0.3), "collaborative", "Collaborative filtering wins"),
        (noisy(0, cf=0.3, sup=1, top=0.3), "content", "Content-based recommendation wins"),
        (noisy(0, cf=0.3, sup=0.1, top=1), "bestsellers", "No single recommender beats"),
        (noisy(0, 29, cf=1, sup=0.01, top=0.01), "cannot tell", "and it has 29"),
        (noisy(0, cf=1, top=0.3) | {"knn": noisy(0, cf=1)["cf"]}, "cannot tell", "cf from knn"),
    ],
)
def test_the_verdict_where_the_answer_is_known(scores, outcome, words):
    (verdict,) = judged(scores).records("verdict")
    assert verdict["outcome"] == outcome
    assert words in verdict["answer"]
    assert (verdict["winner"] is None) == (outcome == "cannot tell")


@pytest.mark.parametrize(
    ("one", "other", "rbo"),
    [
        ("abc", "abc", 1),
        ("abc", "xyz", 0),
        ("abc", "", 0),
        # Equation 23: the overlaps at depths 1 to 3 are 0, 2 and 2.
        ("abc", "bax", 2 / 3 * 0.9**3 + 0.1 / 0.9 * (2 / 2 * 0.9**2 + 2 / 3 * 0.9**3)),
        # Equation 32, with s = 2 and l = 3: the overlaps are 1, 1 and 2.
        (
            "ab",
            "axb",
            0.1 / 0.9 * (0.9 + 0.9**2 / 2 + 2 / 3 * 0.9**3 + 1 / 6 * 0.9**3)
            + (1 / 3 + 1 / 2) * 0.9**3,
        ),
    ],
)
def test_rank_biased_overlap_by_hand(one, other, rbo):
    views = Views({(0, 1): "z"}, {"r": {(0, 1): one}, "s": {(0, 1): other}}, [3])
    assert views("list_overlap", "s", "r")[-1] == pytest.approx(rbo)


def test_two_lists_together_against_one_of_twice_the_length():
    views = Views({(0, 1): "abcd"}, {"r": {(0, 1): "abcd"}, "s": {(0, 1): "cx"}}, [2])
    assert views("complementarity", "r", "s") == (2, 2, 0, 1, 3, "r", 4)


def test_shuffled_descriptions_add_nothing(project):
    shop = Shop(1000, 0)
    books = shop.catalogue()
    project.write_pairs(shop.sales(600, 18_000).rows())
    project.write_items(books.with_columns(books["item_id"].shuffle(0)).to_dicts())
    members = {"both": ["cf", "sup"], "one": ["cf"]}
    hybrids = {name: {"algorithm": "hybrid", "of": of} for name, of in members.items()}
    project.configure(protocol=None, items={"attributes": ["blurb"]}, recommenders=hybrids)
    query = "select outcome, content_adds_nothing from verdict"
    assert project.built("verdict", query) == [("collaborative", True)]
    values = dict(project.built("leaderboard", "select recommender, value from leaderboard"))
    assert 0.98 * values["cf"] <= values["both"] <= 1.02 * values["one"]


def test_the_demos_analyses_agree_with_its_lists(demo):
    with Database(demo[0] / "demo" / "results.duckdb", read_only=True) as db:
        assert not db.value("select content_adds_nothing from verdict")
        hits = db.value(
            "select count(*) from recommendations where hit and rank <= 10 and recommender = 'cf'"
        )
        assert db.value("select sum(hits) from by_item_band where recommender = 'cf'") == hits
        whole = db.value(
            "select weighted_avg(value, test_users) from by_history where recommender = 'cf'"
        )
        assert whole == pytest.approx(
            db.value("select map from accuracy where (recommender, k) = ('cf', 10)")
        )
        popularity = "select fold, item_code, count(*) from training group by all"
        assert set(db.rows(popularity)) == set(
            db.rows("select #1, #2, #3 from item_bands where popularity > 0")
        )
        assert (
            db.values("select recommender from diversity order by gini desc, novelty")[0]
            == "trending"
        )
        curve = db.records("from curve")
        assert min(point["test_users"] for point in curve) >= 500
        assert curve[0]["low"] > 0 > curve[-1]["difference"]
        assert curve[-1]["users_per_item"] < db.value("from crossing") < curve[0]["users_per_item"]


def test_random_text_does_not_win_on_cold_items(project):
    project.write_pairs(random_pairs(users=200, items=300, density=0.1))
    project.write_items(random_items(items=300))
    project.configure(protocol=None).configure(protocol={"split": "cold-items", "cutoffs": [5]})
    query = "select outcome, content_adds_nothing, lead > 0 from verdict"
    assert project.built("verdict", query) == [("cannot tell", True, True)]
