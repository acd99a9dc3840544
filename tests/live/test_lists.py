"""[live]: lists for every user, for unknown visitors and for every item."""

import csv
from collections import Counter
from datetime import datetime
from unittest.mock import patch

import pytest

from pipelines.report.live import words
from pipelines.study.locate import locate
from pipelines.study.study import Study
from pipelines.words import sentence
from recsys.errors import Problem
from tests.helpers import random_items, random_pairs
from tests.live.shop import Shop, day

HYBRID = {"algorithm": "hybrid", "of": ["cf", "sup"]}


def test_every_user_and_item_gets_a_list_and_so_do_unknown_visitors(project):
    project.write_items(random_items(items=32))  # two have never sold
    project.configure(live={"recommender": "sup", "k": 4}).run()
    pairs = random_pairs()
    lists = project.rows("select user_id, item_id from live_lists")
    assert Counter(user for user, _ in lists) == {user: 4 for user, _ in pairs} | {None: 4}
    assert not set(lists) & set(pairs)
    sales = Counter(item for _, item in pairs)
    for_visitors = [sales[item] for user, item in lists if user is None]
    assert for_visitors == sorted(sales.values(), reverse=True)[:4]

    similar = project.rows("select item_id, similar_id, fallback from similar_items")
    assert Counter(item for item, *_ in similar) == {f"i{n}": 4 for n in range(32)}
    assert not any(item == other or is_filled for item, other, is_filled in similar)

    published = list(csv.reader(project.cli("export", "live").stdout.splitlines()))
    refitted = project.cli("export", "live", "--recommender", "sup", "-k", 4).stdout
    assert [row[:5] for row in published if row[0]] == list(csv.reader(refitted.splitlines()))


@pytest.mark.parametrize(
    ("listed", "meant"),
    [({}, "(bestsellers)"), ({"top": "popular"}, "top"), ({"bestsellers": "upa"}, "bestsellers")],
)
def test_a_recommender_goes_live_by_the_name_that_the_report_gives_it(project, listed, meant):
    recommenders = {name: {"algorithm": algorithm} for name, algorithm in listed.items()}
    project.configure(recommenders=recommenders, live={"recommender": "bestsellers"})
    assert [member.name for member in Study.read(locate(project.file)).served()] == [meant]


def test_the_verdicts_choice_goes_live_without_its_members(project):
    project.configure(
        recommenders={"mix": HYBRID | {"weights": {"cf": 1, "sup": 1}}}, live={"k": 3}
    )
    with project.start() as run:
        run.build.ensure("choice")
        run.build.db.run("update choice set choice = 'mix'")
        run.build.ensure("live_lists")
        served = "select recommender, count(*) from live_lists where user_id is not null"
        assert run.build.db.rows(f"{served} group by all") == [("mix", 40 * 3)]
        assert run.build.db.value("select count(*) from live.lists_bestsellers") == 0


@pytest.mark.slow
def test_imported_lists_that_win_give_way_to_the_best_that_can_be_refitted(project):
    hidden = project.built("hidden")
    perfect = [(*row, rank) for rank, row in enumerate(hidden)]
    project.write_pairs(perfect, ("fold", "user_id", "item_id", "rank"), "theirs.csv")
    theirs = {"algorithm": "imported", "path": "theirs.csv", "partial": True}
    project.configure(recommenders={"theirs": theirs}, live={}).run()
    assert project.rows("select choice from verdict") == [("theirs",)]
    second = project.rows("select recommender from leaderboard where place = 2")
    assert project.rows("select distinct recommender from live_lists where user_id != ''") == second
    assert (
        "cannot be refitted" in project.rows("from warnings where name = 'choice_goes_live'")[0][1]
    )


def test_a_hybrids_lists_are_the_same_in_blocks_of_users(project, monkeypatch):
    project.write_pairs([(u, i) for u, i in random_pairs(users=300) if is_to_taste(u, i)])
    project.configure(recommenders={"mix": HYBRID}, live={"recommender": "mix"})
    monkeypatch.setattr("recsys.combiner._choice", lambda tried: "regression")
    whole = project.built("live_lists")
    monkeypatch.setattr("pipelines.recommenders.hybrid._BLOCK_USERS", 70)
    monkeypatch.setattr("pipelines.folds.tasks._BLOCK_USERS", 45)
    project.home = project.folder / "other"
    assert project.built("live_lists") == whole


def is_to_taste(user, item):
    """Odd users like odd items, and even ones even."""
    return int(user[1:]) % 2 == int(item[1:]) % 2


def test_more_like_this_goes_by_the_last_item_alone(project):
    """Each user takes four items in a row, from a ring."""
    rows = [(f"u{u}", f"i{(u + n) % 30}", n) for u in range(90) for n in range(4)]
    project.write_pairs(rows, ("user_id", "item_id", "step"))
    onward = {"algorithm": "sequence", "window": 1, "backward": 0.0}
    project.settings["protocol"] = {"split": "last", "cutoffs": [1]}
    project.configure(interactions={"order": "step"}, recommenders={"on": onward}, live={"k": 1})
    project.run()
    best, second, *_ = project.rows(
        "select recommender, hit_users, behind_best from more_like_this"
    )
    assert (best, second[2]) == (("on", 1000, False), True)
    following = {(f"i{n}", f"i{(n + 1) % 30}") for n in range(30)}
    assert set(project.rows("select item_id, similar_id from similar_items")) == following


@pytest.mark.slow
def test_an_item_goes_live_on_the_day_of_its_release_with_no_other_change(project):
    dates = {"i0": "2031-01-02"}
    project.write_items(
        [item | {"out": dates.get(item["item_id"], "2000-01-01")} for item in random_items()]
    )
    project.configure(items={"released": "out"}, live={"recommender": "cf"})
    listed = "select publication, bool_or(item_id = 'i0') from live_lists, about group by all"
    for today, expected in [(1, (1, False)), (1, (1, False)), (2, (2, True))]:
        with patch("pipelines.steps.stage.datetime") as clock:
            clock.now.return_value = datetime(2031, 1, today)
            project.run()
        assert project.rows(listed) == [expected]


def test_a_study_of_baselines_still_has_similar_items(project):
    project.settings["recommenders"] = {"best": {"algorithm": "popular"}}
    project.configure(live={})
    query = "select distinct recommender from similar_items"
    assert project.built("similar_items", query) == [("(item-knn)",)]


def test_sizes_come_from_a_replay_of_the_last_weeks(tmp_path):
    shop = Shop(tmp_path)
    shop.events = [(f"u{n}", "i0", day(-30), 1, "buy") for n in range(4)]
    shop.add(
        ("u0", "i1", day(-8), 6, "buy"),
        ("u1", "i1", day(0), 1, "buy"),
        ("u1", "i2", day(0), 1, "buy"),
        ("new", "i1", day(0), 99, "buy"),  # who would have had no list yet
    )
    weeks = shop.built("traffic")
    assert weeks[0] == pytest.approx((1, 4, 2, 1, 0.5, 0.75**0.5))
    assert weeks[1] == pytest.approx((2, 4, 3, 2, 2, 6**0.5))
    assert weeks[-1][0] == 4


def test_a_small_shop_is_told_so(tmp_path):
    with Shop(tmp_path).start() as run:
        for name in ("experiment_sizes", "more_like_this", "evidence"):
            run.build.ensure(name)
        assert "too small for an experiment of 4 weeks" in sentence(
            words(run.build.db).size_answer()
        )


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"live": {"recommender": "cff"}}, 'live.recommender: .*did you mean "cf"'),
        ({"live": {"k": 0}}, "live.k is 0"),
        ({"live": {"similar": "mix"}}, "live.similar: mix scores whole users"),
        ({"live": {"recommender": "theirs"}}, "cannot be refitted"),
        ({"live": {}, "protocol": {"split": "cold-items"}}, "new items alone"),
        ({"experiment": {"a": "cf"}}, "experiment.b is missing"),
        ({"experiment": {"a": "cf", "b": "bestsellers"}}, "needs times"),
        ({"interactions": {"counted": "true"}}, 'key "counted"'),
    ],
)
def test_what_cannot_go_live_is_refused_before_any_work(project, tables, message):
    theirs = {"algorithm": "imported", "path": "pairs.csv"}
    project.settings["protocol"] = {}
    project.configure(recommenders={"mix": HYBRID, "theirs": theirs}, **tables)
    with pytest.raises(Problem, match=message):
        Study.read(locate(project.file))
