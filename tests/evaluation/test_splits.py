"""What holds for every split, and the rules of time, cold-items and files."""

from datetime import date
from random import Random

import pytest

from recsys.errors import Problem
from tests.evaluation.splitting import PROTOCOLS, random_rows, set_up
from tests.helpers import Project, random_items


def with_ids(project, relation):
    query = f"""
        select fold, user_id, item_id
        from {relation} join users using (user_code) join catalogue using (item_code)
    """
    return set(project.built(relation, query))


def candidates(project):
    query = "select fold, item_id from candidates join catalogue using (item_code)"
    return set(project.built("candidates", query))


def funnel(project):
    rows = project.built("funnel")
    return {(unit, stage): left if gone is None else gone for _, unit, stage, gone, left in rows}


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("split", PROTOCOLS)
def test_no_hidden_pair_trains_and_row_order_changes_nothing(tmp_path, split, seed):
    rows = random_rows(seed)
    one = set_up(Project(tmp_path / "one"), split, rows)
    other = set_up(Project(tmp_path / "other"), split, Random(1).sample(rows, len(rows)))
    hidden = set(one.built("hidden"))
    assert len(hidden) > 20
    assert not hidden & with_ids(one, "known_events")
    assert set(other.built("hidden")) == hidden
    assert other.built("recommendations") == one.built("recommendations")


@pytest.mark.parametrize("split", PROTOCOLS)
def test_the_funnel_accounts_for_every_row_and_user(project, split):
    rows = random_rows(0)
    set_up(project, split, rows)
    stages = project.built("funnel")
    assert all(dropped is None or dropped >= 0 for *_, dropped, _ in stages)
    last = {unit: remaining for _, unit, _, _, remaining in stages}
    assert funnel(project)["rows", "read"] == len(rows)
    assert last["rows"] == len(project.built("interactions"))
    assert last["users"] == len({user for _, user, _ in project.built("hidden")})


def test_the_funnel_by_hand(project):
    day = date(2026, 1, 1)
    rows = [("u", f"i{n}", 5, day) for n in range(5)] + [("u", "i0", 5, day)] * 4
    rows += [("", "i1", 5, day)] * 2 + [("v", "i1", 1, day)] * 3 + [("w", "i1", 5, day)]
    set_up(project, "given", [*rows, ("x", "i9", 5, day)])
    project.configure(interactions={"where": "user_id is distinct from 'x'"})
    project.write_items([*random_items()[:4], random_items()[0], {"title": "no id"}])
    assert {stage: count for stage, count in funnel(project).items() if count} == {
        ("rows", "read"): 16,
        ("rows", "filtered by where"): 1,
        ("rows", "no user or item id"): 2,
        ("rows", "below the rating"): 3,
        ("rows", "repeats merged"): 4,
        ("item rows", "read"): 6,
        ("item rows", "no item id"): 1,
        ("item rows", "repeats merged"): 1,
        ("items", "in the catalogue"): 5,
        ("items", "without text"): 1,
        ("users", "read"): 3,
        ("users", "no positive"): 1,
        ("users", "too little history"): 1,
        ("test pairs", "hidden"): 2,
    }


def test_a_repeated_pair_is_dated_by_its_first_row(project):
    months = [("u", "i1", 1), ("u", "i1", 3), ("u", "i2", 2), ("v", "i2", 1)]
    rows = [(user, item, 5, date(2026, month, 5)) for user, item, month in months]
    set_up(project, "time", rows, dates=["2026-02-01"], window_days=90, folds=None)
    assert project.built("hidden") == [(0, "u", "i2")]
    assert with_ids(project, "training") == {(0, "u", "i1"), (0, "v", "i2")}
    assert funnel(project)["rows", "repeats merged"] == 1


@pytest.mark.parametrize("catalogue", ["all", "interacted"])
def test_nothing_after_the_date_reaches_training_exclusion_or_candidates(tmp_path, catalogue):
    start = date(2026, 2, 1)
    past = [row for row in random_rows(0, 200) if row[3] < start]
    users = [(f"u{n}", "new", 5, start) for n in range(30)]
    seen = []
    for seed in (1, 2):
        future = [row for row in random_rows(seed) if row[3] >= start]
        project = Project(tmp_path / str(seed))
        protocol = {"dates": [str(start)], "folds": None, "catalogue": catalogue}
        set_up(project, "time", past + users + future, **protocol)
        liked = "(select * from excluded semi join training using (item_code))"
        project.built("training")
        project.built("excluded")
        excluded = f"select user_id, item_id from {liked} join users using (user_code) "
        excluded = project.built("excluded", excluded + "join catalogue using (item_code)")
        seen.append((with_ids(project, "training"), set(excluded), candidates(project)))
    assert seen[0] == seen[1]
    assert seen[0][0] == {(0, user, item) for user, item, stars, _ in past if stars >= 4}


def test_windows_are_disjoint_and_end_with_the_data(project):
    set_up(project, "time", random_rows(0))
    windows = project.built(
        "windows", "select starts::date, ends::date from windows where fold >= 0"
    )
    assert windows == [
        (date(2026, 2, 10), date(2026, 2, 20)),
        (date(2026, 2, 20), date(2026, 3, 2)),
    ]
    pairs = [(user, item) for _, user, item in project.built("hidden")]
    assert len(pairs) == len(set(pairs))


def test_a_released_item_is_a_candidate_and_an_unknown_one_is_out_of_reach(project):
    rows = [("u", "i0", 5, date(2026, 1, 1))] + [
        ("u", i, 5, date(2026, 3, 1)) for i in ("i1", "i2")
    ]
    set_up(project, "time", rows, folds=1)
    dates = ["2025-01-01", "2026-01-15", "2026-02-28"]
    project.write_items([it | {"out": day} for it, day in zip(random_items(), dates, strict=False)])
    project.configure(items={"released": "out"})
    assert candidates(project) == {(0, "i0"), (0, "i1")}
    assert funnel(project)["test pairs", "out of every recommender's reach"] == 1


@pytest.mark.parametrize(
    ("protocol", "message"),
    [
        ({"dates": ["2026-01-20", "2026-01-25"]}, "overlap; set window_days to 5"),
        ({"dates": ["2030-01-01"], "folds": 1}, "runs from 2026-01-01 to 2026-03-01"),
        ({"hidden": 3}, 'hidden goes with split = "given"'),
        ({"primary": "map@7"}, "one of the cutoffs"),
    ],
)
def test_a_time_split_that_cannot_work_is_explained(project, protocol, message):
    with pytest.raises(Problem, match=message):
        set_up(project, "time", random_rows(0), **protocol).run()


def test_a_time_split_needs_times(project):
    with pytest.raises(Problem, match=r"interactions\.time"):
        project.configure(protocol=None).configure(protocol={"split": "time"}).run()


def test_cold_items_are_held_out_whole_and_ranked_alone(project):
    set_up(project, "cold-items", random_rows(0))
    project.write_items(random_items(items=2000))
    cold = candidates(project)
    assert len(cold) == len({item for _, item in cold}) == pytest.approx(400, abs=50)
    assert not cold & {(fold, item) for fold, _, item in with_ids(project, "known_events")}
    listed = project.built(
        "recommendations", "select recommender, fold, item_id from recommendations"
    )
    assert {name for name, *_ in listed} == {"sup"}
    assert {(fold, item) for _, fold, item in listed} <= cold


def test_a_pair_in_both_files_trains_and_is_reported(project):
    rows = [("u", "i1", 5, date(2026, 1, 1))] + [
        ("u", i, 5, date(2026, 2, 1)) for i in ("i1", "i2")
    ]
    set_up(project, "files", rows).run()
    assert project.rows("from hidden") == [(0, "u", "i2")]
    assert "1 pairs are in both files" in str(project.rows("from warnings"))


def test_a_cap_samples_test_users_and_leaves_their_lists_alone(project):
    everyone = set(project.built("recommendations"))
    some = set(project.configure(protocol={"max_test_users": 7}).built("recommendations"))
    assert len({row[2] for row in some}) == 7
    assert some < everyone


@pytest.mark.slow
def test_a_cap_is_named_where_it_costs_the_verdict(project):
    output = project.configure(protocol={"max_test_users": 7}).cli("run").stdout
    assert "a random 7 of 40 test users" in output
    assert "max_test_users left out 33 of 40" in output
