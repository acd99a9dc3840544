"""What to build, and the words that say so."""

import numpy as np
import pytest
from scipy import stats

from pipelines.report.decision import decision
from tests.evaluation.scores import REACH, judged, noisy, steady
from tests.evaluation.views import COMBINING

READ = "verdict families complementarity spend combining events folds protocol demand fill_rates"
NO_HIGHER = "No personalised recommender had a higher ranking score than the bestsellers."
DEMAND = "newcomers repeat_pairs:double repeated_rows:double"


def decided(scores, **tables):
    given = {
        "events": ("time:timestamp", []),
        "fill_rates": ("attribute:text", []),
        "demand": (DEMAND, [(0, 0, 0)]),
        "spend": ("recommender k share:double", []),
    }
    return decision(judged(scores, **given | tables).database(*READ.split()))


def serving(users=200, **shares):
    """Return scores by which each recommender serves the first so many users."""
    return {name: (np.arange(users) < share * users) * 0.5 for name, share in shares.items()}


@pytest.mark.parametrize(
    ("means", "choice"),
    [
        ({"top": 0.1, "sup": 0.2, "cf": 0.4, "both": 0.6}, "both"),
        ({"top": 0.1, "sup": 0.2, "cf": 0.599, "both": 0.6}, "cf"),
        ({"top": 0.1, "sup": 0.598, "both": 0.6, "cf": 0.599}, "cf"),  # the better of equals
        ({"top": 0.599, "cf": 0.6, "sup": 0.2}, "top"),
        ({"top": 0.1, "(trending)": 0.599, "cf": 0.6}, "(trending)"),
    ],
)
def test_the_choice_is_the_simplest_that_is_not_clearly_behind(means, choice):
    assert judged(steady(**means)).records("verdict")[0]["choice"] == choice


@pytest.mark.parametrize("learnt", [[], [("both", "nothing", "regression", 0.6, None, None)]])
def test_a_hybrid_that_could_not_learn_says_so(learnt):
    words = decided(steady(top=0.1, sup=0.2, cf=0.4, both=0.6), combining=(COMBINING, learnt))
    assert ("so they count equally" in words.gist) == (not learnt)


def test_what_never_had_a_hit_is_no_choice():
    scores = serving(10, top=0, cf=0, sup=0.2)
    assert judged(scores).records("choice")[0]["choice"] == "sup"


@pytest.mark.parametrize(("p", "choice"), [(0.016, "cf"), (0.017, "top")])
def test_being_behind_allows_for_each_rival_and_not_for_each_pair(p, choice):
    names = ["cf", "knn", "sup", "top"]
    pairs = [(a, b, p if (a, b) == ("cf", "top") else 0.9) for a in names for b in names if a < b]
    others = "critical test_users difference standard_error hit_rate_difference hit_rate_error"
    t_tests = f"a:text b:text p:double {others}", [(*pair, 2, 40, 1, 1, 1, 1) for pair in pairs]
    views = judged(steady(cf=0.4, knn=0.3, sup=0.2, top=0.1), t_tests=t_tests)
    assert views.records("choice")[0]["choice"] == choice


def test_the_gain_is_over_the_strongest_baseline_with_its_interval():
    scores = serving(cf=0.6, sup=0.3, top=0.2, **{"(trending)": 0.4})
    spend = "recommender k share:double", [("cf", 10, 0.25), ("(trending)", 10, 0.061)]
    words = decided(scores, spend=spend)
    low, high = stats.ttest_rel(
        2000 * scores["cf"], 2000 * scores["(trending)"]
    ).confidence_interval()
    assert words.advice == "Build a collaborative recommender: the one called “cf”."
    assert words.gist == "It is cf."
    assert words.gain.startswith(
        "It finds something for 200 more users in 1,000 than recent bestsellers"
    )
    assert "600 in 1,000, against 400" in words.certainty
    assert f"between {low:.0f} and {high:.0f}" in words.certainty
    assert words.spend == "It foresaw 25% of these users' spend, against 6.1%."


def test_a_better_score_that_serves_fewer_users_is_said_to():
    scores = {"cf": serving(cf=0.4)["cf"] * 2, "top": serving(top=0.6)["top"] / 10}
    words = decided(scores)
    assert words.gain.startswith(
        "It finds something for 200 fewer users in 1,000 than the bestsellers"
    )
    assert "The loss is very likely between" in words.certainty


def test_where_nothing_beats_the_bestsellers_that_is_the_headline():
    words = decided(serving(top=0.5, cf=0.3))
    assert words.advice.startswith("Show the bestsellers: nothing tested clearly")
    assert words.gain == NO_HIGHER
    assert "“cf”, served 300 users in 1,000, against 500 for the bestsellers" in words.certainty
    assert "The loss is very likely between" in words.certainty


@pytest.mark.parametrize(("share", "doubt"), [(0.505, "could be chance"), (0.7, "the luckiest")])
def test_an_unproven_lead_is_not_set_in_bold_against_the_advice(share, doubt):
    scores = serving(top=0.5, cf=share)
    scores["cf"] *= 0.505 / share  # however many it serves, its score is only 1% higher
    words = decided(scores)
    assert words.advice.startswith("Start with the bestsellers: this test does not")
    assert words.gain == (
        "Personalised lists scored higher in this test, but with 200 users that could be luck."
    )
    assert f"served {1000 * share:.0f} users in 1,000, against 500" in words.certainty
    assert doubt in words.certainty


def test_serving_more_users_with_a_lower_score_is_explained():
    words = decided({"cf": serving(cf=0.6)["cf"] / 10, "top": serving(top=0.4)["top"]})
    assert words.gain == NO_HIGHER
    assert "but its ranking score, which decides, is no higher" in words.certainty


def test_a_better_one_that_was_passed_over_is_named():
    words = decided(serving(top=0.1, sup=0.2, cf=0.5, both=0.505))
    assert words.alternatives.startswith("The hybrid “both” had a ranking score 1.0% higher")


def test_too_few_users_get_no_figures():
    words = decided(noisy(0, 29, cf=1, sup=0.1, top=0.1))
    assert words.advice.startswith("Too few users to decide: 29 were tested")
    assert {words.gain, words.certainty, words.alternatives, words.family_gains} == {""}


@pytest.mark.parametrize(
    ("shares", "reach", "start"),
    [
        ({"cf": 0.6, "sup": 0.3}, [], "Collaborative filtering (learning from what other users"),
        ({"cf": 0.3, "sup": 0.6}, [], "Content (matching the items' descriptions) clearly beats"),
        ({"cf": 0.5, "sup": 0.505}, [], "By the ranking score, this data cannot tell"),
        (
            {"cf": 0.6, "knn": 0.3},
            [],
            "Content (matching the items' descriptions) was not compared",
        ),
        (
            {"cf": 0.6, "sup": 0.3},
            [("sup", 2, 1)],
            "Content (matching the items' descriptions) was",
        ),
    ],
)
def test_the_papers_question(shares, reach, start):
    words = decided(serving(**shares, top=0.1), content_reach=(REACH, reach))
    assert words.family_answer.startswith(start)


def test_what_each_family_adds_to_the_other():
    rows = [
        ("both", "nothing", "trees", 0.3, None, None),
        ("both", "content", "trees", 0.29, 0.01, False),
        ("both", "behaviour", "trees", 0.1, 0.2, True),
    ]
    words = decided(serving(cf=0.5, sup=0.2, both=0.6, top=0.1), combining=(COMBINING, rows))
    assert words.family_gains == (
        "The hybrid's ranking score is not clearly different without content, and 67% "
        "lower without what other users took."
    )
