"""A metric in a SQL file that the study names."""

from collections import defaultdict
from math import log2
from statistics import mean

import pytest
from scipy.stats import ttest_rel

from recsys.errors import Problem
from tests.helpers import Project, random_pairs
from tests.product.test_compare import tastes

NOVELTY = """-- How little known the listed items are.
-- @metric Novelty
select sum(1 / log2(2 + popularity)) / k
from lists_within
inner join item_bands using (fold, item_code)
"""
RECALL = "select count(*) / hidden from hits_within"


def with_metric(project, sql, name="mine.sql", **protocol):
    (project.folder / name).write_bytes(sql.encode())
    return project.configure(protocol={"metrics": [name], **protocol})


@pytest.fixture(scope="module")
def novel(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("novel"))
    with_metric(project, NOVELTY, "novelty.sql", primary="novelty@3")
    project.run()
    return project


def novelty_by_user(project, recommender):
    popularity = defaultdict(int)
    for fold, item in project.rows("select fold, item_code from training"):
        popularity[fold, item] += 1
    users = {user: 0 for (user,) in project.rows("select user_code from test_users order by 1")}
    for fold, user, item in project.rows(
        f"select fold, user_code, item_code from lists where recommender = '{recommender}' "
        "and rank <= 3"
    ):
        users[user] += 1 / log2(2 + popularity[fold, item]) / 3
    return list(users.values())


def test_it_is_reported_and_tested_like_a_built_in_one(novel):
    cf, sup = novelty_by_user(novel, "cf"), novelty_by_user(novel, "sup")
    for relation in ("accuracy", "history"):
        assert novel.rows(f"select novelty from {relation} where k = 3 order by recommender") == [
            pytest.approx((mean(cf),)),
            pytest.approx((mean(sup),)),
        ]
    assert novel.rows("select difference, p from comparisons where (a, b) = ('cf', 'sup')") == [
        pytest.approx((mean(cf) - mean(sup), ttest_rel(cf, sup).pvalue))
    ]
    assert "Novelty@3" in (novel.home / "study" / "report.html").read_text("utf-8")
    assert novel.rows(
        "select comment from duckdb_columns() where (table_name, column_name) = "
        "('accuracy', 'novelty')"
    ) == [("How little known the listed items are.",)]


@pytest.mark.parametrize(("score", "best"), [("1 / count(*)", "1"), ("count(*)", "75")])
def test_tuning_goes_by_it(project, score, best):
    """One neighbour has few items to offer, and so gives short lists."""
    with_metric(project, f"select {score} from lists_within", primary="mine@10")
    project.write_pairs(random_pairs(users=80))
    tuned = {"algorithm": "user-knn", "tune": {"neighbours": [1, 75]}}
    found = project.configure(recommenders={"cf": tuned}).built(
        "trials", "select settings ->> 'neighbours' from trials where best"
    )
    assert found == [(best,)]


def test_a_file_as_editors_save_it_equals_the_built_in_metric_and_an_edit_counts(project):
    saved = "\ufeff\r\nWITH One AS (SELECT 1 AS x)\r\nSELECT SUM(x) / h.hidden\r\n"
    with_metric(project, saved + "FROM Hits_Within h, One; -- done", "My-Recall.SQL")
    project.run()
    assert project.rows("select bool_and(my_recall = recall), max(recall) > 0 from accuracy") == [
        (True, True)
    ]
    with_metric(project, "select count(*) filter (is_hit) / k from lists_within", "My-Recall.SQL")
    assert not {name for name in project.run() if name.startswith("lists_c")}
    assert project.rows("select bool_and(my_recall = precision) from accuracy") == [(True,)]


def test_every_part_of_the_file_sees_one_list(project):
    forms = {
        "mrr": "with f as (select min(rank) as best from hits_within) "
        "select 1 / any_value(best) from hits_within, f",
        "hit_rate": "select count(*) from hits_within "
        "where rank = (select max(rank) from hits_within)",
        "precision": "select count(*) / k from lists_within "
        "semi join hits_within using (item_code)",
        "recall": "with h as (select row_number() over (order by rank) as r "
        "from hits_within) select max(r) / hidden from h",
    }
    for name, sql in forms.items():
        (project.folder / f"my_{name}.sql").write_text(sql)
    project.configure(protocol={"metrics": [f"my_{name}.sql" for name in forms]})
    gaps = ", ".join(f"max(abs(my_{name} - {name}))" for name in forms)
    found = project.built("user_metrics", f"select max(mrr), {gaps} from user_metrics")
    assert found == [pytest.approx((1, 0, 0, 0, 0))]


@pytest.mark.parametrize(("hit", "is_warned"), [("not is_hit", True), ("is_hit", False)])
def test_a_primary_metric_that_runs_against_hits_is_warned_of(tmp_path, hit, is_warned):
    sql = f"select count(*) filter ({hit}) / k from lists_within"
    with with_metric(tastes(tmp_path), sql, primary="mine@3").start() as run:
        (check,) = (
            check
            for check in run.build.plan.checks_on("leaderboard")
            if check.name == "primary_follows_hits"
        )
        assert bool(run.build.problems(check)) == is_warned


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("", "must be one SELECT"),
        ("selct 1", "must be one SELECT.*selct"),
        ("drop table hits", "must be one SELECT"),
        ("select 1, 2 from hits_within", "must be one SELECT"),
        (f"{RECALL} union {RECALL}", "must be one SELECT"),
        (f"{RECALL} group by rank", "takes no group by"),
        ("select count(*) from items", "reads no lists"),
        (f"{RECALL} join events using (user_code)", 'reads "events"'),
        (f"{RECALL} join main.held_out using (user_code)", 'reads "main.held_out"'),
        (f"with events as (from events) {RECALL}, events", 'reads "events"'),
        (f"{RECALL}, 'pairs.csv'", 'reads "pairs.csv"'),
        ("select rank from lists_within", "failed.*rank.*aggregate"),
        ("select sum(prize) from hits_within", "failed.*prize"),
        ("select -count(*) from hits_within", "the score -.*no lower than"),
        ("select count(*) / 0 from hits_within", "the score inf"),
    ],
)
def test_a_mistake_names_the_file(project, sql, message):
    with pytest.raises(Problem, match=f"mine.sql .*{message}"):
        with_metric(project, sql).built("user_metrics")


def test_a_mistake_that_only_tuning_meets_is_explained(project):
    with_metric(project, "select max('x' || rank)::int from lists_within", primary="mine@3")
    project.configure(recommenders={"cf": {"algorithm": "user-knn", "tune": True}})
    project.write_pairs(random_pairs(users=80))
    with pytest.raises(Problem, match=r"^the primary metric.* failed.*x3"):
        project.built("trials")


@pytest.mark.parametrize(
    ("name", "sql", "message"),
    [
        ("recall.sql", RECALL, "a column of the results already"),
        ("ucov.sql", RECALL, "a column of the results already"),
        ("my metric.sql", RECALL, "cannot name a metric"),
        ("mine.txt", RECALL, "lists SQL files"),
        ("mine.sql", f'-- @metric {{k}}"\n{RECALL}', "has the label"),
    ],
)
def test_a_name_that_cannot_serve_is_refused(project, name, sql, message):
    with pytest.raises(Problem, match=f"protocol.metrics.*{message}"):
        with_metric(project, sql, name).built("protocol")
