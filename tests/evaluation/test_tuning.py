"""Tuning and hybrids in a study, and that no test pair reaches either."""

import json
import tomllib

import pytest

from recsys.errors import Problem
from tests.evaluation.splitting import PROTOCOLS, random_rows, set_up, swap_what_fold_0_hides
from tests.helpers import Project, random_items, random_pairs

LISTS = "select recommender, fold, user_id, rank, item_id, score from recommendations"
TRIALS = "from trials order by all"


def with_default_lineup(project, pairs):
    project.write_items(random_items(items=60))
    project.write_pairs(pairs)
    return project.configure(recommenders=None)


def test_test_pairs_change_neither_tuning_nor_lists(tmp_path):
    train, found = set(random_pairs(0, 50, 60, 0.2)), []
    for seed in (1, 2):
        project = with_default_lineup(Project(tmp_path / str(seed)), sorted(train))
        project.write_pairs(sorted(set(random_pairs(seed, 50, 60)) - train), name="test.csv")
        project.configure(protocol=None).configure(protocol={"split": "files", "test": "test.csv"})
        found.append(
            [project.built("recommendations", f"{LISTS} order by all"), project.built("trials")]
        )
    assert found[0] == found[1]
    assert "hybrid" in {row[0] for row in found[0][0]}
    assert len(found[0][1]) > 15


def test_a_folds_hidden_pairs_change_neither_tuning_nor_its_lists(project):
    pairs = set(random_pairs(0, 90, 60, 0.2))
    with_default_lineup(project, sorted(pairs)).configure(protocol={"folds": 6})
    own = f"{LISTS} where fold = 0 order by all"
    before = project.built("recommendations", own), project.built("trials")
    swap_what_fold_0_hides(project, pairs, items=60)
    assert (project.built("recommendations", own), project.built("trials")) == before


def test_for_new_items_lookalike_is_said_to_take_the_route_that_it_does(project):
    set_up(project, "cold-items", random_rows(0)).configure(recommenders=None)
    query = "select settings ->> 'route' from lineup where recommender = 'lookalike'"
    assert project.built("lineup", query) == [("behaviour-first",)]


@pytest.mark.parametrize("split", PROTOCOLS)
def test_the_validation_fold_holds_no_test_pair(project, split):
    set_up(project, split, random_rows(0)).configure(recommenders=None)
    pairs = {
        name: set(project.built(name, f"select user_code, item_code from {name}"))
        for name in ("held_out", "validation.held_out", "validation.known_events")
    }
    assert all(pairs.values())
    assert sum(map(len, pairs.values())) == len(set.union(*pairs.values()))


def test_pasted_settings_give_the_tuned_lists(project):
    tuned = {"algorithm": "sup", "tune": True, "ablate": True, "weighting": "bm25"}
    project.configure(recommenders={"sup": tuned})
    output = project.cli("run").stdout
    lists = project.rows(f"{LISTS} order by all")
    tried = [json.loads(settings) for (settings,) in project.rows("select settings from trials")]
    assert {name for settings in tried for name in settings} == {"neighbours"}
    pasted = tomllib.loads(output[output.index("[recommenders]") :].split("\n\n")[0])
    project.configure(recommenders=None).configure(**pasted).run()
    assert project.rows(TRIALS) == []
    assert project.rows(f"{LISTS} order by all") == lists


def test_a_best_value_at_the_edge_is_flagged(project):
    project.configure(
        recommenders={"cf": {"algorithm": "user-knn", "tune": {"neighbours": [1, 20]}}}
    )
    assert "cf's best neighbours is at the edge" in project.cli("run").stdout


@pytest.mark.parametrize("budget", [2, 4])
def test_the_budget_is_the_same_for_all(project, budget):
    project.write_pairs(random_pairs(users=90))
    tuned = {name: {"algorithm": name, "tune": True} for name in ("sup", "rp3beta")}
    project.configure(recommenders=tuned, tuning={"budget": budget})
    assert project.built("trials", "select count(*) from trials group by recommender") == [
        (budget,),
        (budget,),
    ]


@pytest.mark.parametrize("entry", [{"algorithm": "sequence"}, {"algorithm": "sup", "recency": 0.5}])
def test_what_needs_order_says_so(project, entry):
    with pytest.raises(Problem, match=r"recommenders\.mine: .*interactions\.order"):
        project.configure(recommenders={"mine": entry}).run()


def test_with_too_few_users_defaults_stay_and_the_run_says_so(project):
    with_default_lineup(project, random_pairs(users=12))
    output = project.cli("run").stdout
    assert "too few to tune on" in output
    assert "takes 30 test users, and it has 12" in output
    assert project.rows(TRIALS) == []


def test_an_empty_validation_window_is_no_error(project):
    set_up(project, "time", random_rows(0), window_days=50, folds=1, dates=["2026-01-02"])
    project.configure(
        recommenders=None, protocol={"dates": ["2026-01-20"], "window_days": 20}
    ).run()
    assert "has only 0 users" in str(project.rows("from warnings"))


def test_tuning_one_recommender_leaves_the_others_alone(project):
    project.run()
    assert (
        "lists_cf"
        not in project.configure(recommenders={"sup": {"algorithm": "sup", "tune": True}}).run()
    )


def test_fusion_with_one_weight_is_that_member(project):
    blend = {"algorithm": "hybrid", "of": ["cf", "sup"], "weights": {"cf": 0, "sup": 1}}
    project.configure(recommenders={"blend": blend})
    query = "select list((user_id, item_id) order by user_id, rank) from recommendations "
    query += "where recommender != 'cf' group by recommender"
    one, other = project.built("recommendations", query)
    assert one == other


def test_fixing_a_setting_at_its_default_is_a_change(project):
    project.configure(recommenders={"cf": {"algorithm": "user-knn", "tune": True}}).run()
    project.configure(
        recommenders={"cf": {"algorithm": "user-knn", "tune": True, "neighbours": 75}}
    )
    project.run()
    assert project.rows(TRIALS) == []
