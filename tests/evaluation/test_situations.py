"""How the choice does in each situation, and the [users] segments."""

import numpy as np
import pytest
from scipy import stats

from recsys.errors import Problem
from tests.evaluation.scores import FAMILIES
from tests.evaluation.views import ITEMS, Views, filler
from tests.helpers import random_pairs

PAIRS = "fold user_code item_code history is_repeat:bool spend:double"
LISTS = "recommender fold user_code rank item_code"
SEGMENTS = "user_code segment_by:text segment:text"
BANDS = {"a": "head", "b": "tail", "c": "cold"}  # and "d" is taken again


def lists(found):
    """`found` maps a recommender to each user's hits."""
    rows = [
        (name, 0, user, rank, ITEMS.index(item))
        for name, own in found.items()
        for user, items in enumerate(own)
        for rank, item in enumerate(items, start=1)
    ]
    return LISTS, rows


def situated(found, segments=()):
    """Return views in which every user's hidden items are a, b and c, and d is a repeat."""
    users = range(len(found["cf"]))
    bands = [(0, ITEMS.index(item), band) for item, band in BANDS.items()]
    tables = {
        "held_out": (PAIRS, [(0, user, n, 1, False, None) for user in users for n in range(3)]),
        "other.held_out": (PAIRS, [(0, user, 3, 1, True, None) for user in users]),
        "other.lists": lists(found),
        "everyone.outcomes": (f"recommender {PAIRS} is_found:bool", []),
        "item_bands": ("fold item_code band:text", bands),
        "user_segments": (SEGMENTS, segments),
    }
    listed = {name: {(0, user): own[user] for user in users} for name, own in found.items()}
    return Views({(0, 0): "a"}, listed, [10], FAMILIES, **tables)


def by_situation(views, columns):
    return {row[0]: row[1:] for row in views.rows("situations", f"situation || segment, {columns}")}


def test_each_situation_counts_only_hits_of_its_own_kind():
    found = {"cf": ["ab"] * 36 + ["a"] * 4, "sup": ["c"] * 20 + [""] * 20, "top": ["d"] * 40}
    columns = "test_users, hit_users, rival, rival_hit_users, winner, winning_family"
    assert by_situation(situated(found), columns) == {
        "returning users": (40, 1000, "top", 0, "cf", "collaborative"),
        "long tail": (40, 900, "top", 0, "cf", "collaborative"),
        "new items": (40, 0, "sup", 500, "sup", "content"),
        "repeats": (40, 0, "top", 1000, "top", None),
    }


def test_a_segments_interval_is_scipys_and_its_p_allows_for_every_comparison():
    served = np.random.default_rng(0).random((2, 200)) < [[0.6], [0.3]]
    found = {name: np.where(own, "a", "") for name, own in zip(["cf", "top"], served, strict=True)}
    segments = [(user, "town", "north" if user < 60 else "south") for user in range(195)]
    views = situated(found, [*segments, *((user, "town", "west") for user in range(195, 200))])
    test = stats.ttest_rel(*(1000.0 * served[:, :60]))
    groups = by_situation(views, "low, high, winner")
    assert groups["segmentnorth"][:2] == pytest.approx(test.confidence_interval())
    assert groups["segmentsouth"][2] == "cf"
    assert groups["segmentwest"] == (None, None, None)
    tests = views.rows("situation_comparisons", "p, significant")
    assert len(tests) == 6
    assert all(significant == (6 * p < 0.05) for p, significant in tests)


def test_two_hits_against_one_make_no_winner():
    found = {"cf": ["a"] * 40, "sup": ["c"] * 2 + [""] * 38, "top": [""] * 39 + ["c"]}
    assert by_situation(situated(found), "winner, winning_family")["new items"] == (None, None)


@pytest.mark.slow
def test_equally_good_recommenders_seldom_have_a_winner_in_any_situation():
    def equals(seed):
        rng = np.random.default_rng(seed)
        chances = np.outer(rng.uniform(0.2, 1.8, 200), [0.3, 0.1, 0.05, 0.4])
        return {
            name: [np.array([*"abcd"])[hits] for hits in rng.random((200, 4)) < chances]
            for name in ("cf", "knn", "sup", "upa", "top")
        }

    segments = [(user, by, str(user % n)) for by, n in [("a", 2), ("b", 5)] for user in range(200)]
    views, with_winner, with_choice = situated(equals(0), segments), 0, 0
    for trial in range(200):
        table = lists(equals(trial))
        views.replace(**{name: filler(name, *table) for name in ("lists", "other.lists")})
        found = views.rows("situations", "count(winner) + count(winning_family), count(*)")
        assert found[0][1] == 11
        with_winner += bool(found[0][0] or views.records("verdict_figures")[0]["winner"])
        with_choice += views.records("choice")[0]["choice"] != "top"
    print(f"a winner in {with_winner} trials, and a choice above the baseline in {with_choice}")
    assert with_winner <= 16
    assert with_choice <= 16


def with_users(project, rows, header=("id", "kind")):
    project.write_pairs(random_pairs(users=200))
    project.write_pairs(rows, header, "users.csv")
    return project.configure(users={"path": "users.csv", "id": "id", "segments": [*header[1:]]})


def groups(project):
    query = "select segment, count(*) from user_segments group by all"
    return dict(project.built("user_segments", query))


def test_small_groups_are_pooled_so_that_no_one_is_named(project):
    kinds = ["shop"] * 100 + [f"ann{n}@example.org" for n in range(20)] + [""] * 10
    rows = [(f"u{n}", kind) for n, kind in enumerate(kinds)]
    found = groups(with_users(project, [*rows, rows[0], ("u1", "web")]))
    tested = sum(found.values())
    assert set(found) == {"shop", "(unknown)", "(all others)"}
    assert found["(all others)"] == pytest.approx(21, abs=200 - tested)


def test_many_different_numbers_are_cut_into_quarters(project):
    found = groups(with_users(project, [(f"u{n}", 20 + n % 40) for n in range(200)]))
    assert set(found) == {"20 to 29", "30 to 39", "40 to 49", "50 to 59"}


def test_users_with_other_ids_are_refused(project):
    with_users(project, [(n, "shop") for n in range(200)])
    with pytest.raises(Problem, match=r'only 0 of the 200 user ids.*"u0".*users\.id'):
        groups(project)


def test_segments_change_no_list(published):
    published.write_pairs([(f"u{n}", n % 2) for n in range(40)], ("user_id", "kind"), "users.csv")
    rebuilt = published.configure(users={"path": "users.csv", "segments": ["kind"]}).run()
    assert "situations" in rebuilt
    assert not any(name.startswith("lists") for name in rebuilt)
