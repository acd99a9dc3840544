"""The last split, repeats, newcomers, and what a shop knows, on logs that are worked by hand."""

import csv
from datetime import date
from io import StringIO

import pytest

from recsys.errors import Problem
from tests.evaluation.splitting import random_rows, set_up
from tests.helpers import SHARED, cli, needs_real_data, random_items

HEADER = ["user_id", "item_id", "day", "kind", "price"]


def logged(project, log, recommenders=None, **protocol):
    """Each line is a user, then events such as a3: item a on 3 January. A ? marks a view."""
    rows = [
        (user, event[0], date(2026, 1, int(event[1:].strip("?"))), kind, ord(event[0]) - 96)
        for user, *events in map(str.split, log.strip().splitlines())
        for event in events
        for kind in ["view" if event.endswith("?") else "buy"]
    ]
    project.write_pairs(rows, HEADER)
    project.configure(items=None, protocol=None, recommenders=None)
    return project.configure(
        interactions={"time": "day", "value": "price"},
        protocol={"cutoffs": [2]} | protocol,
        recommenders=recommenders or {"cf": {"algorithm": "user-knn"}},
    )


def pairs(project, relation):
    query = f"""
        select distinct user_id || item_id
        from {relation} join users using (user_code) join catalogue using (item_code) order by 1
    """
    return " ".join(pair for (pair,) in project.built(relation, query))


def live(project, recommender, k):
    lists = {}
    text = project.cli("export", "live", "--recommender", recommender, "-k", k).stdout
    for row in csv.DictReader(StringIO(text)):
        item = row["item_id"].upper() if row["fallback"] == "true" else row["item_id"]
        lists[row["user_id"]] = lists.get(row["user_id"], "") + item
    return lists


def warned(project):
    project.run()
    return " ".join(warning for (warning,) in project.rows("select warning from warnings"))


WINDOW = {"split": "time", "dates": ["2026-01-10"], "window_days": 5}


def test_last_hides_all_that_share_the_last_time_and_the_one_before_validates(project):
    logged(project, "U a1 b2 c3 d3\nV a1 b2\nW a1 b1", split="last")
    assert pairs(project, "held_out") == "Uc Ud Vb"
    assert pairs(project, "training") == "Ua Ub Va Wa Wb"
    assert pairs(project, "validation.held_out") == "Ub"
    assert pairs(project, "validation.training") == "Ua Va Wa Wb"


def test_last_goes_by_order_where_times_tie_or_are_absent(project):
    logged(project, "U c1 a1 b1", split="last").configure(interactions={"order": "price"})
    assert pairs(project, "held_out") == "Uc"
    assert pairs(project.configure(interactions={"time": None}), "held_out") == "Uc"
    with pytest.raises(Problem, match=r"interactions\.order"):
        project.configure(interactions={"order": None}).run()


@pytest.mark.parametrize(("repeats", "hidden", "known"), [(False, "Ub", 1), (True, "Ua", 2)])
def test_last_knows_nothing_of_a_user_after_the_hidden_row(project, repeats, hidden, known):
    logged(project, "U a1 b2 a3", split="last", repeats=repeats)
    assert pairs(project, "held_out") == hidden
    assert len(project.built("known_events")) == known


def test_core_removes_users_and_items_until_all_have_enough(project):
    log = "U a1 b2 c3\nV a1 b2\nW c1 d2\nX d1 e2\nY a1 a2"
    logged(project, log, split="last", core=2)
    assert ["".join(pair) for pair in project.built("interactions")] == ["Ua", "Ub", "Va", "Vb"]
    dropped = "select unit, dropped from funnel where stage = 'outside the core' order by 1"
    assert project.built("funnel", dropped) == [("rows", 7), ("users", 3)]
    with pytest.raises(Problem, match="core = 3 removes every user"):
        project.configure(protocol={"core": 3}).run()


def test_a_validation_file_tunes_and_then_trains(project):
    logged(project, "U a1 b1\nV a1", split="files", test="test.csv", validation="validation.csv")
    for name, item in [("validation.csv", "c"), ("test.csv", "d")]:
        project.write_pairs([("U", item, date(2026, 1, 2), "buy", 1)], HEADER, name)
    assert pairs(project, "validation.training") == "Ua Ub Va"
    assert pairs(project, "validation.held_out") == "Uc"
    assert pairs(project, "training") == "Ua Ub Uc Va"
    assert pairs(project, "held_out") == "Ud"


SHOP = """
    U a1 a2 b3 a10 c11
    V b1 c2 c3 c12
    W d8 d9
    N a10 d11
"""


def test_the_two_questions_are_kept_apart(project):
    scores = "select question, is_primary, recommender, value from questions order by all"
    logged(project, SHOP, **WINDOW, primary="recall@2")
    assert pairs(project, "held_out") == "Uc"
    assert pairs(project, "other.held_out") == "Ua Uc Vc"
    found = project.built("questions", scores)
    assert ("next", False, "(buy-again)", (1 / 2 + 1) / 2) in found
    assert ("new", True, "cf", 1) in found
    assert "(buy-again)" not in [name for question, _, name, _ in found if question == "new"]

    project.configure(protocol={"repeats": True})
    assert pairs(project, "held_out") == "Ua Uc Vc"
    swapped = [(question, not is_primary, *rest) for question, is_primary, *rest in found]
    assert project.built("questions", scores) == swapped


def test_last_without_repeats_answers_one_question(project):
    """Its cut is at a user's last new item, so what comes next there is never a repeat."""
    logged(project, "U a1 a2 b3 a4\nV b1 b2 a3 a4", split="last")
    assert project.built("questions", "select distinct question from questions") == [("new",)]


def test_without_repeats_in_the_data_there_is_one_question(project):
    logged(project, "U a1 b10\nV a1 b2", **WINDOW)
    assert project.built("questions", "select distinct question from questions") == [("new",)]


def test_newcomers_repeats_and_spend_by_hand(project):
    logged(project, SHOP, {"again": {"algorithm": "buy-again"}}, **WINDOW, repeats=True)
    assert project.built("demand") == [pytest.approx((1, 2 / 5, 5 / 12, 2 / 3, 4 / 7, 5 / 13))]
    caught = "select caught, total, share from spend where recommender = 'again'"
    assert project.built("spend", caught) == [pytest.approx((4, 7, 4 / 7))]
    newcomers = "select dropped from funnel where stage = 'newcomers'"
    assert project.built("funnel", newcomers) == [(1,)]


def test_a_refund_is_no_spend_and_missing_values_are_said(project):
    logged(project, SHOP, {"again": {"algorithm": "buy-again"}}, **WINDOW, repeats=True)
    project.configure(interactions={"value": "case item_id when 'a' then -5 when 'c' then 3 end"})
    assert project.built("spend", "select total, share from spend limit 1") == [(6, 1 / 2)]
    project.configure(interactions={"value": "case item_id when 'c' then 3 end"})
    assert "test pairs have a value" in warned(project)


def test_a_window_with_no_one_to_test_is_said(project):
    logged(project, SHOP, **WINDOW | {"dates": ["2026-01-04", "2026-01-10"], "window_days": 3})
    assert "no one to test on in the window from 2026-01-04" in warned(project)


def test_a_few_late_rows_cannot_be_the_last_window(project):
    rows = [*random_rows(0), ("u1", "i1", 5, date(2026, 3, 25))]
    with pytest.raises(Problem, match=r'only 1 of the usual .* 2026-03-25 \(user "u1"'):
        set_up(project, "time", rows).run()


def test_what_ships_is_what_export_live_would_have_given(project):
    rows, start = random_rows(0, 300), date(2026, 1, 8)
    trend = {"algorithm": "trending", "half_life_days": 2.0}
    set_up(project, "time", rows, dates=[str(start)], folds=None, min_train=2, cutoffs=[8])
    project.configure(recommenders={"trend": trend}, protocol={"catalogue": "interacted"})
    query = """
        select user_id, list(item_id order by rank)
        from everyone.lists join users using (user_code) join catalogue using (item_code)
        where recommender = 'cf' group by all
    """
    shipped = dict(project.built("shipped", query))
    assert project.built("coverage", "select ucov from coverage where recommender = 'cf'") < [
        (0.9,)
    ]
    assert len(shipped) > len(project.built("test_users")) + 5

    past = [row for row in rows if row[3] < start]
    past += [(user, "disliked", 1, date(2026, 1, 1)) for user in shipped]  # so that all get a list
    project.write_pairs(past, ["user_id", "item_id", "stars", "day"])
    project.configure(protocol=None).configure(protocol={"catalogue": "interacted"})
    text = project.cli("export", "live", "--recommender", "cf", "-k", 8).stdout
    lists = {}
    for row in csv.DictReader(StringIO(text)):
        lists.setdefault(row["user_id"], []).append(row["item_id"])
    assert shipped == {user: lists[user] for user in shipped}


def test_live_lists_are_filled_from_what_is_trending(project):
    log = "U a1\nV a1\nW a1 b28\nX c30\nY d2"
    logged(project, log, {"t": {"algorithm": "trending", "half_life_days": 1.0}}, split="last")
    project.configure(recommenders={"cf": {"algorithm": "user-knn"}})
    assert live(project, "cf", 2) == {"U": "bC", "V": "bC", "W": "CD", "X": "BA", "Y": "CB"}


def test_items_where_governs_the_test_and_live_lists_alike(project):
    logged(project, "U a1 p2 b3 p4\nV a1 p2 c3\nW b1 p2", split="last")
    project.configure(items={"where": "item_id != 'p'"})
    assert pairs(project, "held_out") == "Ub Vc"
    assert "Up" in pairs(project, "training")
    assert "p" not in pairs(project, "lists")
    assert "p" not in "".join(live(project, "cf", 4).values()).lower()
    removed = "select unit, dropped from funnel where stage = 'removed by items.where' order by 1"
    assert project.built("funnel", removed) == [("items", 1), ("rows to test on", 4)]


@pytest.mark.parametrize(
    "protocol", [WINDOW, {"split": "last"}, {"hidden": 1, "min_train": 1, "folds": 1}]
)
def test_views_train_and_only_purchases_are_tested(project, protocol):
    logged(project, "U a1? b2? c10? c11 d12?", **protocol)
    project.configure(interactions={"target": "kind = 'buy'"})
    assert pairs(project, "held_out") == "Uc"
    assert pairs(project, "training").startswith("Ua Ub")
    assert "Uc" not in pairs(project, "known_events")


@pytest.mark.parametrize("algorithm", ["popular", "trending"])
def test_a_baseline_counts_purchases_where_they_are_the_target(project, algorithm):
    log = "U x1 y11\nV a2? b2\nW a2?\nX a2?\nY b2"
    logged(project, log, {"best": {"algorithm": algorithm}}, **WINDOW)
    project.configure(interactions={"target": "kind = 'buy'"})
    assert live(project, "best", 1)["U"] == "b"


@pytest.mark.parametrize("algorithm", ["user-knn", "item-knn", "rp3beta", "ease"])
def test_a_purchase_counts_above_a_view_in_a_history(project, algorithm):
    log = "U a1? b2? b3\nV a1 b2?\nW a1 x2\nX b1 y2"
    logged(project, log, {"cf": {"algorithm": algorithm}}, split="last")
    project.configure(interactions={"weight": "if(kind = 'buy', 5, 1)"})
    lists = live(project, "cf", 1)
    assert (lists["U"], lists["V"]) == ("y", "x")


def test_exported_splits_have_times_and_ratings(project):
    set_up(project, "last", [("u", f"i{n}", 3 + n, date(2026, 1, 1 + n)) for n in (0, 1, 1, 2)])
    project.write_items(random_items())
    project.cli("export", "splits", "-o", project.folder / "out")
    files = {
        it.stem: it.read_text().splitlines() for it in (project.folder / "out/fold-0").iterdir()
    }
    assert files["train"] == ["user_id,item_id,time,rating", "u,i1,2026-01-02 00:00:00,4.0"]
    assert files["test"][1:] == ["u,i2,2026-01-03 00:00:00,5.0"]
    assert files["events"][1:] == ["u,i1,2026-01-02 00:00:00,4.0,1.0"] * 2


def test_a_stray_date_stops_only_a_split_that_goes_by_time(project):
    rows = [*random_rows(0), ("u1", "i1", 5, date(2062, 3, 1))]
    assert set_up(project, "given", rows).built("hidden")
    for split in ("time", "last"):
        with pytest.raises(Problem, match=r'2062-03-01 \(user "u1", item "i1"\)'):
            set_up(project, split, rows).built("hidden")


@pytest.mark.slow
@needs_real_data
@pytest.mark.parametrize(
    ("study", "query", "expected"),
    [
        (
            "retail-by-time",
            "select value, repeat_spend, newcomer_spend from questions, demand "
            "where recommender = 'buy-again'",
            (0.143, 0.34, 0.47),
        ),
        (
            "movielens-by-time",
            "select value from leaderboard where recommender = 'trending'",
            (0.064,),
        ),
    ],
)
def test_the_dated_studies_on_real_data(tmp_path, study, query, expected):
    file = SHARED / "studies" / f"{study}.toml"
    assert cli("run", file, "--home", tmp_path).exit_code == 0
    found = cli("sql", file, query, "--format", "csv", "--home", tmp_path).stdout.splitlines()[1]
    assert [float(value) for value in found.split(",")] == pytest.approx(expected, rel=0.03)
