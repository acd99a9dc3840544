"""The verdict, and the leaderboard and paired tests behind it."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from pipelines.sources.bookshop.shop import Shop
from pipelines.warehouse.database import Database
from tests.evaluation.scores import REACH, chance, judged, noisy, scored, steady, verdict_on
from tests.evaluation.views import COMBINING, HELD_OUT
from tests.helpers import random_items, random_pairs


def test_tests_and_intervals_are_scipys_with_holms_correction():
    scores = noisy(0, cf=1, knn=0.8, sup=0.5, top=0.45)
    views = judged(scores | {"sup:title": scores["cf"]})  # a variant is not among the pairs
    found = {(row["a"], row["b"]): row for row in views.records("comparisons")}
    tests = {pair: stats.ttest_rel(*map(scores.get, pair)) for pair in combinations(scores, 2)}
    floor = 0
    for done, (pair, test) in enumerate(sorted(tests.items(), key=lambda it: it[1].pvalue)):
        floor = max(floor, min(1, (len(tests) - done) * test.pvalue))
        row, expected = found[pair], (*test.confidence_interval(), test.pvalue, floor)
        assert (row["low"], row["high"], row["p"], row["p_holm"]) == pytest.approx(
            expected, rel=1e-5
        )
        assert found[pair[::-1]]["low"] == pytest.approx(-row["high"])
        assert row["significant"] == (floor < 0.05)
    for (a, b), row in found.items():
        hits = 1000.0 * (scores[a] > 0), 1000.0 * (scores[b] > 0)
        expected = np.mean(hits[0] - hits[1]), *stats.ttest_rel(*hits).confidence_interval()
        gap = row["hit_users"], row["hit_users_low"], row["hit_users_high"]
        assert gap == pytest.approx(expected)


@pytest.mark.parametrize(("p", "significant"), [(0.016, True), (0.017, False)])
def test_the_best_of_three_pairs_needs_a_p_below_a_third_of_five_per_cent(p, significant):
    rows = [("cf", "sup", p), ("cf", "top", 0.5), ("sup", "top", 0.6)]
    others = "critical test_users difference standard_error hit_rate_difference hit_rate_error"
    t_tests = f"a:text b:text p:double {others}", [(*row, 2, 40, 1, 1, 1, 1) for row in rows]
    views = judged(steady(cf=0.3, sup=0.2, top=0.1), t_tests=t_tests)
    assert views("comparisons", "cf", "sup")[-3:] == (p, pytest.approx(3 * p), significant)
    assert views("comparisons", "cf", "top")[-2] == views("comparisons", "sup", "top")[-2] == 1


@pytest.mark.parametrize(("users", "winner"), [(29, None), (30, "cf")])
def test_it_takes_thirty_users_to_tell(users, winner):
    views = judged(steady(users, cf=0.5, sup=0.001, top=0.1))
    assert views.rows("comparisons", "distinct significant") == [(bool(winner),)]
    found = views.rows("verdict_figures", "test_users, winner, content_adds_nothing")
    assert found == [(users, winner, bool(winner))]


def test_the_leaderboard_by_hand():
    scores = noisy(0, sup=0.3, cf=1, knn=0.95) | {"top": np.eye(200)[0], "sup:title": np.ones(200)}
    board = judged(scores).records("leaderboard")
    best_first = sorted(["cf", "knn", "sup", "top"], key=lambda name: -scores[name].mean())
    assert [(row["place"], row["recommender"]) for row in board] == [*enumerate(best_first, 1)]
    assert [row["behind_best"] for row in board] == [False, False, True, True]
    for row in board:
        own = scores[row["recommender"]]
        low, high = stats.ttest_1samp(own, 0).confidence_interval()
        expected = own.mean(), max(low, 0), high, 1000 * np.mean(own > 0)
        assert (row["value"], row["low"], row["high"], row["hit_users"]) == pytest.approx(expected)


@pytest.mark.parametrize(("errors", "outcome"), [(2.9, "cannot tell"), (3.1, "collaborative")])
def test_a_winner_is_three_standard_errors_above_chance(errors, outcome):
    scores = steady(cf=0.5, sup=0.2, top=0.1)
    verdict = verdict_on(scores, chance=chance(0.5 - errors * stats.sem(scores["cf"])))
    assert verdict["outcome"] == outcome
    assert ("from chance" in verdict["answer"]) == (outcome == "cannot tell")


@pytest.mark.parametrize(
    ("scores", "outcome", "words"),
    [
        (noisy(0, cf=1, sup=0.3, top=0.3), "collaborative", "Collaborative filtering wins"),
        (noisy(0, cf=0.3, sup=1, top=0.3), "content", "Content-based recommendation wins"),
        (noisy(0, cf=0.3, sup=0.1, top=1), "bestsellers", "No single recommender beats"),
        (noisy(0, 29, cf=1, sup=0.01, top=0.01), "cannot tell", "and it has 29"),
        (steady(cf=0.5, sup=0.499, top=0.1), "cannot tell", "cannot tell cf from sup"),
        (steady(cf=0.5, knn=0.499, top=0.1), "cannot tell", "not compared; cf and knn both beat"),
        (steady(top=0.498, cf=0.5, knn=0.499), "cannot tell", "No single recommender clearly"),
        (steady(cf=0.5, top=0.1), "collaborative", "with no other family to compare"),
        (steady(cf=0.5, top=0.499), "cannot tell", "clearly beats the bestsellers"),
        (
            steady(cf=0.5, top=0.501, sup=0.1),
            "collaborative",
            "ones, collaborative filtering leads",
        ),
    ],
)
def test_the_verdict_where_the_answer_is_known(scores, outcome, words):
    (verdict,) = judged(scores).records("verdict")
    assert verdict["outcome"] == outcome
    assert words in verdict["answer"]
    assert (verdict["winner"] is None) == (outcome == "cannot tell")


def test_the_verdict_is_about_the_best_of_each_kind():
    means = {"upa": 0.1, "sup": 0.3, "knn": 0.6, "cf": 0.7, "both": 0.8, "all": 0.9}
    views = judged(steady(**means, top=0.2, **{"(trending)": 0.25}))
    assert views.records("leaders") == [
        {
            "leader": "cf",
            "rival": "sup",
            "yardstick": "(trending)",
            "bestsellers": "top",
            "hybrid": "all",
            "best_member": "cf",
            "hybrid_is": None,
            "best_content": "sup",
        }
    ]
    (verdict,) = views.records("verdict")
    leads = [verdict[name] for name in ("lead", "lead_over_bestsellers", "lead_over_yardstick")]
    assert leads == pytest.approx([0.4, 0.5, 0.45])
    assert verdict["low"] < 0.4 < verdict["high"]
    assert (verdict["winner"], verdict["test_users"]) == ("cf", 40)


def test_trending_is_the_yardstick_where_it_is_the_strongest_baseline():
    verdict = verdict_on(steady(cf=0.4, sup=0.2, top=0.1, **{"(trending)": 0.6}))
    assert (verdict["outcome"], verdict["winner"]) == ("baseline", "(trending)")
    assert verdict["answer"] == "No single recommender beats trending."
    assert "behind trending, the strongest baseline, by 0.2000" in verdict["reasons"]


def test_a_users_own_hybrid_leads_against_the_strongest_of_the_rest():
    verdict = verdict_on(steady(sup=0.04, cf=0.07, mine=0.11, top=0.02))
    assert (verdict["winner"], verdict["rival"], verdict["hybrid"]) == ("mine", "cf", None)
    assert verdict["answer"].startswith("Your own model, mine, wins")
    assert "The best of the rest, cf, scores 0.0700: a lead of 0.0400" in verdict["reasons"]


def test_a_users_own_model_is_mentioned_where_it_trails():
    verdict = verdict_on(steady(cf=0.5, sup=0.4, mine=0.3, top=0.2))
    assert "Your own mine scores 0.3000, in place 3 of 4." in verdict["reasons"]


@pytest.mark.parametrize(
    ("both", "pays", "words"),
    [
        (0.6, True, "Combining pays: both beats its best member, cf, by 0.1000"),
        (0.4, False, "Combining hurts: both trails its best member, cf, by 0.1000"),
        (0.501, False, "no clear gain: both differs from its best member, cf, by +0.0010"),
    ],
)
def test_a_hybrid_pays_if_it_clearly_beats_its_best_member(both, pays, words):
    scores = steady(knn=0.8, sup=0.2, cf=0.5, both=both, top=0.1)  # knn is no member
    verdict = verdict_on(scores, lists={"cf": "ab", "sup": "cd", "both": "ba"})
    assert (verdict["hybrid_pays"], verdict["hybrid_is"]) == (pays, None)
    assert verdict["hybrid_gain"] == pytest.approx(both - 0.5)
    assert words in verdict["reasons"]


@pytest.mark.parametrize(
    ("loss", "is_clear", "words"),
    [(0.02, True, "a clear loss"), (0.02, False, "no clear change"), (-0.02, True, "a clear gain")],
)
def test_a_hybrid_says_what_it_owes_to_content(loss, is_clear, words):
    rows = [
        ("both", "nothing", "trees", 0.5, None, None),
        ("both", "content", "trees", 0.48, loss, is_clear),
    ]
    scores = steady(cf=0.4, sup=0.001, both=0.5, top=0.1)
    lists = {"cf": "a", "sup": "b", "both": "c"}
    verdict = verdict_on(scores, lists=lists, combining=(COMBINING, rows))
    assert f"boosted trees. Without content it would score 0.4800, {words}." in verdict["reasons"]
    assert verdict["content_adds_nothing"] == (words != "a clear loss")


def test_lookalike_leads_only_if_it_clearly_beats_both_families():
    verdict = verdict_on(steady(cf=0.4, lookalike=0.6, sup=0.001, top=0.1))
    assert verdict["answer"].startswith("Using behaviour and content together, as lookalike does,")
    assert (verdict["rival"], verdict["content_adds_nothing"]) == ("cf", False)
    verdict = verdict_on(steady(cf=0.4, lookalike=0.401, sup=0.2, top=0.1))
    assert (verdict["winner"], verdict["rival"]) == ("cf", "sup")
    assert "lookalike scores 0.4010, in place 1 of 4" in verdict["reasons"]


@pytest.mark.parametrize("member", ["cf", "sup"])
def test_a_hybrid_with_a_members_lists_is_just_that_member(member):
    scores, lists = steady(cf=0.5, sup=0.2, top=0.1), {"cf": "ab", "sup": "cd"}
    views = judged({"both": scores[member]} | scores, lists | {"both": lists[member]})
    (verdict,) = views.records("verdict")
    assert (verdict["hybrid_is"], verdict["hybrid_gain"]) == (member, None)
    assert verdict["hybrid_pays"] is False
    reasons = " ".join(verdict["reasons"])
    assert f"The hybrid is just {member}" in reasons
    assert "Combining" not in reasons
    assert ("fold. On the test, cf did better" in reasons) == (member == "sup")
    places = dict(views.rows("leaderboard", "recommender, place"))
    assert places["both"] == places[member] + 1


@pytest.mark.parametrize(
    ("cf", "sup", "adds_nothing"),
    [
        (0.9, 0.029, True),
        (0.9, 0.031, False),  # over three times chance
        (0.115, 0.02, True),
        (0.105, 0.02, False),  # over a tenth of the leader's gain
        (0.012, 0.0103, True),  # that too, but not clearly above chance
    ],
)
def test_content_adds_nothing_when_it_is_near_chance(cf, sup, adds_nothing):
    verdict = verdict_on(steady(cf=cf, sup=sup, top=0.01), chance=chance(0.01))
    assert verdict["content_adds_nothing"] is adds_nothing
    words = f"Content adds nothing: sup hits {sup / 0.01:.1f} times as often"
    assert (words in verdict["reasons"]) == adds_nothing


def test_too_little_data_does_not_show_that_content_adds_nothing():
    few_hits = np.array([0.1] * 6 + [0] * 34)
    scores = {"cf": few_hits, "sup": few_hits[::-1], "top": few_hits / 2}
    verdict = verdict_on(scores, chance=chance(0.01))
    assert (verdict["outcome"], verdict["content_adds_nothing"]) == ("cannot tell", False)


@pytest.mark.parametrize(
    ("terms", "covered", "why"),
    [
        (0, 0, "the items' attributes gave no usable terms."),
        (1, 1, "the items' attributes gave only 1 usable term."),
        (4, 1, "the items' attributes gave only 4 usable terms."),
        (500, 0.79, "only 79% of the activity is on items with usable text."),
        (None, 0.3, "only 30% of the activity is on items with usable text."),
    ],
)
def test_content_with_little_to_go_on_is_not_compared(terms, covered, why):
    reach = REACH, [("sup", terms, covered)]
    verdict = verdict_on(steady(cf=0.5, sup=0.001, top=0.1), content_reach=reach)
    assert (verdict["outcome"], verdict["winner"]) == ("not compared", None)
    assert verdict["answer"] == f"Content was not compared: {why}"
    assert verdict["content_adds_nothing"] is False
    assert "sup" not in verdict["reasons"]


def test_one_content_recommender_with_enough_to_go_on_makes_a_fair_trial():
    reach = REACH, [("sup", 4, 1), ("upa", 5, 0.8)]
    verdict = verdict_on(steady(cf=0.5, sup=0.001, upa=0.001, top=0.1), content_reach=reach)
    assert (verdict["outcome"], verdict["content_adds_nothing"]) == ("collaborative", True)


def test_content_that_wins_with_little_to_go_on_still_wins():
    verdict = verdict_on(steady(cf=0.2, sup=0.5, top=0.1), content_reach=(REACH, [("sup", 3, 0.4)]))
    assert (verdict["outcome"], verdict["winner"]) == ("content", "sup")
    assert verdict["answer"].startswith("Content-based recommendation wins")


@pytest.mark.parametrize(("own", "other"), [("new", "next"), ("next", "new")])
def test_each_answer_says_which_question_it_is_to(own, other):
    scores = {"new": steady(cf=0.5, sup=0.001, top=0.1), "next": steady(cf=0.2, sup=0.6, top=0.1)}
    answers = {
        "new": "Collaborative filtering wins on what is new to a user.",
        "next": "sup wins on what users take next, repeats included.",
    }
    tables = {
        "other.user_scores": scored(scores[other]),
        "other.held_out": (HELD_OUT, [(0, user, 0, 1, None) for user in range(40)]),
        "spend": ("recommender k share:double", [*product(scores[own], [5, 10], [0.25])]),
        "other.spend": ("recommender k share:double", [*product(scores[own], [10], [0.75])]),
    }
    views = judged(scores[own], repeats=own == "next", **tables)
    (verdict,) = views.records("verdict")
    reasons = " ".join(verdict["reasons"])
    assert (verdict["question"], verdict["answer"]) == (own, answers[own])
    assert answers[other] in reasons
    assert ("set repeats = true" in reasons) == (own == "new")
    assert verdict["content_adds_nothing"]  # the families are judged on new items
    best_first = {"new": ["cf", "top", "sup"], "next": ["sup", "cf", "top"]}
    assert views.rows("questions", "question, is_primary, recommender, spend_share") == [
        *((own, True, name, 0.25) for name in best_first[own]),
        *((other, False, name, 0.75) for name in best_first[other]),
    ]


@pytest.mark.parametrize("repeats", [False, True])
def test_where_nobody_repeats_the_answer_names_no_question(repeats):
    verdict = verdict_on(steady(cf=0.5, sup=0.001, top=0.1), repeats=repeats)
    assert verdict["answer"] == "Collaborative filtering wins on this data."
    assert verdict["content_adds_nothing"]
    assert "question" not in verdict["reasons"]


def test_items_with_no_words_get_no_verdict_against_them(project):
    project.write_items([{"item_id": f"i{n}", "title": "-", "tags": []} for n in range(30)])
    found = project.built("verdict", "select outcome, content_adds_nothing, answer from verdict")
    answer = "Content was not compared: the items' attributes gave no usable terms."
    assert found == [("not compared", False, answer)]


def test_content_covers_the_activity_on_items_with_a_telling_term(project):
    tags = [["book", f"shelf{n % 6}"] if n < 12 else ["book"] for n in range(30)]
    project.write_items([{"item_id": f"i{n}", "tags": own} for n, own in enumerate(tags)])
    project.configure(items={"attributes": ["tags"]})
    covered = np.mean([int(item[1:]) < 12 for _, item in random_pairs()])
    query = "select covered, has_terms, is_fair from content_trial"
    assert project.built("content_trial", query) == [(pytest.approx(covered), True, False)]


def test_random_is_at_chance_on_dense_noise(project):
    project.write_pairs(random_pairs(users=1500, items=60, density=0.35))
    project.configure(items=None, recommenders=None)
    project.configure(recommenders={"dice": {"algorithm": "random"}})
    query = "select beats_chance, l.precision / chance.precision from leaderboard as l, chance"
    found = project.built("leaderboard", f"{query} where recommender = 'dice'")
    assert found == [(False, pytest.approx(1, abs=0.1))]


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
    assert project.built("leaders", "select yardstick from leaders") == [("(random)",)]
