import csv
import os
import subprocess
from collections import Counter
from io import StringIO

import polars as pl
import pytest

from tests.helpers import Project, random_items, random_pairs


def rows(result):
    assert result.exit_code == 0, result.output
    return list(csv.DictReader(StringIO(result.stdout)))


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("published"))
    project.run()
    return project


def test_lists_and_views_in_each_format(published, tmp_path):
    listed = rows(published.cli("export", "lists", "--recommender", "cf"))
    assert len(listed) == len(published.rows("from recommendations where recommender = 'cf'"))
    published.cli("export", "hidden", "-o", tmp_path / "hidden.parquet")
    assert sorted(pl.read_parquet(tmp_path / "hidden.parquet").rows()) == published.built("hidden")


def test_an_export_clears_a_dead_writers_draft_and_spares_a_live_ones(published, tmp_path):
    with subprocess.Popen(["true"]) as dead:
        pass
    abandoned, in_use = (tmp_path / f".a[1].csv.partial.{it}" for it in (dead.pid, os.getppid()))
    abandoned.touch()
    in_use.touch()
    published.cli("export", "accuracy", "-o", tmp_path / "a[1].csv")
    assert set(tmp_path.iterdir()) == {tmp_path / "a[1].csv", in_use}


@pytest.mark.parametrize("recommender", ["cf", "both"])
def test_going_live_serves_every_user_and_marks_fallbacks(project, recommender):
    ratings = [(*pair, 5) for pair in random_pairs()] + [("grump", "i1", 1)]
    project.write_pairs(ratings, ["user_id", "item_id", "stars"])
    project.configure(
        interactions={"rating": "stars", "min_rating": 4},
        recommenders={"both": {"algorithm": "hybrid", "of": ["cf", "sup"]}},
    )
    live = rows(project.cli("export", "live", "--recommender", recommender, "-k", 5))
    assert Counter(row["user_id"] for row in live) == {user: 5 for user, *_ in ratings}
    assert not {(row["user_id"], row["item_id"]) for row in live} & {row[:2] for row in ratings}
    assert {row["user_id"] for row in live if row["fallback"] == "true"} == {"grump"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["acuracy"], 'did you mean "accuracy"'),
        (["lists", "--recommender", "sop"], 'did you mean "sup"'),
        (["tables"], "name a folder"),
        (["live"], '--recommender: "cf", "sup"'),
        (["lists", "-o", "."], "is a folder; name a file"),
        (["accuracy", "-o", "a.xlsx"], "cannot write .xlsx"),
        (["lists", "-o", "pairs.csv"], "one of the study's own files"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_lost(published, monkeypatch, arguments, message):
    monkeypatch.chdir(published.folder)
    assert message in published.cli("export", *arguments).stderr
    assert published.run() == set()


def test_going_live_leaves_out_unreleased_items_and_refuses_a_truncated_input(project):
    project.write_items(
        [it | {"out": f"{2000 + n % 2 * 900}-01-01"} for n, it in enumerate(random_items())]
    )
    project.configure(items={"released": "out"}).run()
    live = rows(project.cli("export", "live", "--recommender", "sup"))
    assert {int(row["item_id"][1:]) % 2 for row in live} == {0}
    project.write_pairs(random_pairs()[:60])
    assert "down from" in project.cli("export", "live", "--recommender", "sup").stderr


def test_folds_of_another_split_are_not_left_among_the_new(project):
    project.cli("export", "splits", "-o", project.folder / "out")
    refused = project.configure(protocol={"folds": 2}).cli(
        "export", "splits", "-o", project.folder / "out"
    )
    assert "fold-2 is from another split" in refused.stderr
