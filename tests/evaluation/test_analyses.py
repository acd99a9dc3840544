"""The analyses beside the verdict, on tables small enough to work out by hand."""

from itertools import product

import pytest

from tests.evaluation.views import ITEMS, Views

PAIRS = "fold user_code item_code"
TEST_USERS = "fold user_code hidden history"
# Items' users in training, by fold. Of five items that have any, one is the head.
AUDIENCES = {
    0: {"a": 7, "b": 3, "c": 2, "d": 1, "e": 1},
    1: {"a": 1, "b": 1, "c": 1, "d": 1, "e": 2},
}
TRAINING = (
    PAIRS,
    [
        (fold, user, ITEMS.index(item))
        for fold, audiences in AUDIENCES.items()
        for item, users in audiences.items()
        for user in range(users)
    ],
)


def about(*rows):
    return [pytest.approx(row) for row in rows]


def pairs(items_of):
    return PAIRS, [(*key, ITEMS.index(item)) for key, items in items_of.items() for item in items]


def candidates(items, folds):
    return "fold item_code", list(product(folds, range(items)))


def test_an_attribute_alone_against_all_of_them():
    lists = {
        "r": {(0, 1): "a", (0, 2): "xb"},
        "r:title": {(0, 2): "xb"},
        "r:tags": {(0, 1): "a"},
        "s": {},
        "s:title": {(0, 1): "a"},
    }
    assert Views({(0, 1): "a", (0, 2): "b"}, lists, [2]).rows("ablation") == about(
        ("r", "r:title", "title", 0.25, 1 / 3),
        ("r", "r:tags", "tags", 0.5, 2 / 3),
        ("s", "s:title", "title", 0.5, None),
    )


@pytest.mark.parametrize(
    ("histories", "groups"),
    [
        ([1, 2, 3, 4, 5, 6, 7, 9], [(1, 2, 2, 0), (3, 4, 2, 0), (5, 6, 2, 0.5), (7, 9, 2, 1)]),
        ([2, 2, 2, 2, 2, 2, 8, 9], [(2, 2, 6, 1 / 6), (8, 9, 2, 1)]),
    ],
)
def test_quarters_of_the_users_by_history(histories, groups):
    hidden = {(fold, user): "a" for fold in (0, 1) for user in range(8)}
    found = {(fold, user): "a" for fold, user in hidden if user >= 5}
    # A user's history is its mean over their folds.
    users = [(fold, user, 1, histories[user] + 2 * fold - 1) for fold, user in hidden]
    views = Views(hidden, {"r": found, "r:title": {}}, [1], test_users=(TEST_USERS, users))
    assert views.rows("by_history") == about(*(("r", *group) for group in groups))


def test_the_head_is_the_most_popular_fifth_of_a_folds_known_items():
    hidden = {(0, 1): "a", (1, 1): "a"}
    views = Views(hidden, {"r": {}}, [1], training=TRAINING, candidates=candidates(12, [0, 1, 2]))
    bands = {
        (fold, ITEMS[item]): (users, band) for fold, item, users, band in views.rows("item_bands")
    }
    assert bands == dict.fromkeys(product([0, 1], ITEMS[:12]), (0, "cold")) | {
        (0, "a"): (7, "head"),
        (0, "b"): (3, "tail"),
        (0, "c"): (2, "tail"),
        (0, "d"): (1, "tail"),
        (0, "e"): (1, "tail"),
        **dict.fromkeys(product([1], "abcd"), (1, "tail")),
        (1, "e"): (2, "head"),
    }


def test_recall_by_how_well_known_the_item_is():
    hidden = {(0, 1): "abz", (0, 2): "ac", (1, 1): "a"}
    lists = {"r": {(0, 1): "abz", (0, 2): "xy", (1, 1): "a"}}
    assert Views(hidden, lists, [2], training=TRAINING).rows("by_item_band") == about(
        ("r", "cold", 1, 0, 0), ("r", "head", 2, 1, 1 / 2), ("r", "tail", 3, 2, 2 / 3)
    )


def gini(*counts):
    gaps = sum(abs(one - other) for one, other in product(counts, counts))
    return gaps / (2 * len(counts) * sum(counts))


def test_novelty_popularity_and_gini_by_hand():
    listed = {(0, 1): "abc", (0, 2): "af", (0, 3): "a", (1, 1): "a"}
    views = Views(
        dict.fromkeys(listed, "a"),
        {"r": listed, "s": {}},
        [2],
        training=TRAINING,
        candidates=candidates(6, [0, 1]),
        dataset_stats=("users", [(7,)]),
    )
    # Of 7 users, the six items listed have 7, 3, 7, 0, 7 and 1: that is 0, 1, 0, 3, 0 and 2 bits.
    unevenness = (gini(3, 1, 1, 0, 0, 0) + gini(1, 0, 0, 0, 0, 0)) / 2
    assert views.rows("diversity") == about(
        ("r", 6 / 6, 25 / 6, 3 / 6, unevenness), ("s", None, None, None, None)
    )


def test_chance_allows_for_what_cannot_be_listed():
    # Only a to j are candidates. The three lists have 2 hidden items among 10, 1 among 5, and,
    # with a list that is too short to fill K, 1 among 1.
    hidden = {(0, 1): "abz", (0, 2): "ab", (1, 2): "a"}
    excluded = pairs({(0, 2): "bcdefy", (1, 2): "bcdefghij"})
    views = Views(
        hidden, {"r": {}}, [2], chance=None, excluded=excluded, candidates=candidates(10, [0, 1])
    )
    by_list = [(2 / 10, 2 / 18, 1.9 / 10), (1 / 5, 2 / 8, 1.9 / 5), (1 / 2, 1, 1)]
    by_user = [(one + (two + three) / 2) / 2 for one, two, three in zip(*by_list, strict=True)]
    assert views("chance") == pytest.approx(by_user)


@pytest.mark.parametrize(
    ("one", "other", "rbo"),
    [
        ("abc", "abc", 1),
        ("abcx", "abcy", 1),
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


def test_overlap_is_of_named_lists_at_the_primary_cutoff_and_by_user():
    same, apart = {(0, 1): "abx", (1, 1): "ab"}, {(0, 1): "aby", (1, 1): "ab"}
    lists = {"r": same | {(0, 2): "ab"}, "s": apart | {(0, 2): "cd"}, "r:title": same}
    views = Views(dict.fromkeys(lists["r"], "z"), lists, [2, 3])
    assert views.rows("list_overlap") == about(("r", "s", 2, 0.5, 0.5), ("s", "r", 2, 0.5, 0.5))
    assert set(views.rows("top_lists", "recommender, rank")) == set(product("rs", [1, 2]))


def test_the_better_list_gets_twice_the_primary_cutoff_and_no_more():
    lists = {"r": {(0, 1): "xa"}, "s": {(0, 1): "abcde"}}
    assert Views({(0, 1): "abcde"}, lists, [2, 5]).rows("complementarity") == [
        ("r", "s", 2, 0, 1, 1, 2, "s", 4),
        ("s", "r", 2, 1, 1, 0, 2, "s", 4),
    ]


def test_pairs_that_cross_families_with_their_best_members_come_first():
    families = {"top": "baseline", "mix": ["cf", "sup"], "cf": "collaborative"}
    families |= {"knn": "collaborative", "sup": "content", "(trending)": "baseline"}
    views = Views({(0, 1): "a"}, {name: {} for name in families}, [1], families)
    first = [("cf", "sup"), ("knn", "sup"), ("cf", "knn")]
    with_hybrid = [("cf", "mix"), ("sup", "mix"), ("knn", "mix")]
    with_baseline = [("top", "cf"), ("top", "sup"), ("top", "knn"), ("top", "mix")]
    assert views.rows("leading_pairs", "a, b") == first + with_hybrid + with_baseline
    assert views("leading_pairs", 1) == ("cf", "sup", "collaborative", "content")


def test_an_example_is_a_users_last_fold_with_the_latest_history_first():
    hidden = {(1, 0): "a", (2, 0): "b"} | {(0, user): "a" for user in range(1, 30)}
    past = [(1, 0, "x", 1), (2, 0, "x", 1), (2, 0, "y", 2), (2, 0, "z", 3), (2, 0, "x", 4)]
    past += [(0, 2, item, day) for day, item in enumerate(ITEMS[1:13], start=1)]
    events = [
        (fold, user, ITEMS.index(item), f"2026-01-{day:02}", None, True)
        for fold, user, item, day in past
    ]
    views = Views(
        hidden,
        {"r": {(1, 0): "z", (2, 0): "abc", (0, 24): "a"}},
        [2],
        test_users=(TEST_USERS, [(fold, user, 1, 10 + fold) for fold, user in hidden]),
        known_events=("fold user_code item_code time:timestamp ordinal positive:bool", events),
        users=("user_code user_id:text", [(user, f"u{user}") for user in range(30)]),
        titles=(
            "item_code item_id:text title:text",
            [(n, i, i.upper()) for n, i in enumerate(ITEMS)],
        ),
    )
    rows = views.rows("examples", "* exclude (user_code)")
    assert rows[:5] == [
        (1, "u0", 12, "r", 1, "a", False, "A"),
        (1, "u0", 12, "r", 2, "b", True, "B"),
        (1, "u0", 12, None, 1, "x", False, "X"),
        (1, "u0", 12, None, 2, "z", False, "Z"),
        (1, "u0", 12, None, 3, "y", False, "Y"),
    ]
    assert [(row[1], row[5]) for row in rows[5:]] == [("u2", item) for item in "mlkjihgfed"]


def test_a_point_of_the_curve_by_hand():
    header = (
        "share:double users_per_item:double collaborative:text content:text "
        "collaborative_score:double content_score:double"
    )
    rows = [(1, 8, "cf", "sup", 0.9, 0.3), (1, 8, "cf", "sup", 0.3, 0.1)]
    rows += [(0.1, 2, "cf", "sup", 0, 0.2)] * 3
    # The gaps of 0.6 and 0.2 have a standard error of 0.2.
    assert Views({}, {}, [1], curve_scores=(header, rows)).rows("curve") == about(
        (1, 8, "cf", "sup", 2, 0.6, 0.2, 0.4, 0.4 - 1.96 * 0.2, 0.4 + 1.96 * 0.2),
        (0.1, 2, "cf", "sup", 3, 0, 0.2, -0.2, -0.2, -0.2),
    )


@pytest.mark.parametrize(
    ("gaps", "crossing"),
    [
        ([0.5, 0.3, -0.1, -0.2], [(2,)]),  # three quarters of the way from 16 to 1, in logarithms
        ([0.1, 0, 0.1, -0.1], [(16,)]),
        ([0.4, 0.3, 0.2, 0.1], []),
        ([-0.1, -0.2, 0.1, 0.2], []),
    ],
)
def test_where_content_first_takes_the_lead(gaps, crossing):
    points = zip([1, 0.3, 0.1, 0.05], [64, 16, 1, 0.5], gaps, strict=True)
    curve = "share:double users_per_item:double difference:double", points
    assert Views({}, {}, [1], curve=curve).rows("crossing") == about(*crossing)


def beside_the_paper(activities=575_281, hidden=10):
    attributes = {"whole": None, "title": ["title"], "people": ["writers", "stars", "directors"]}
    members = [(name, "sup", own) for name, own in attributes.items()]
    members += [("two", "sup", ["title", "genres"]), ("cf", "user-knn", None)]
    keys = [(name, k) for name, _, _ in members for k in (5, 20)]
    return Views(
        {},
        {},
        [20],
        recommenders=(
            "position recommender algorithm:text attributes:text[]",
            [(position, *member) for position, member in enumerate(members)],
        ),
        accuracy=("recommender k map:double", [(*key, key[1] / 1000) for key in keys]),
        coverage=("recommender k ccov:double", [(*key, key[1] / 50) for key in keys]),
        dataset_stats=("users activities", [(6038, activities)]),
        protocol=("split:text hidden", [("given", hidden)]),
    ).rows("paper_comparison")


def test_our_figures_stand_beside_the_papers_of_the_same_kind():
    assert beside_the_paper() == about(
        ("whole", "all", "ccov", 20, 0.4, 0.3321),
        ("whole", "all", "map", 20, 0.02, 0.0133),
        ("title", "title", "map", 20, 0.02, 0.0027),
        ("people", "people", "map", 20, 0.02, 0.0127),
        ("cf", "all", "ccov", 20, 0.4, 0.1346),
    )


def test_other_data_or_another_protocol_is_not_compared_with_the_paper():
    assert beside_the_paper(activities=575_280) == beside_the_paper(hidden=5) == []
