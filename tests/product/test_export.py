import csv
import os
import shutil
import subprocess
from collections import Counter
from contextlib import chdir
from io import StringIO

import duckdb
import polars as pl
import pytest

from pipelines.export.protected import Protected
from pipelines.report.table_query import TableQuery
from pipelines.report.tables import TABLES
from pipelines.study.locate import locate
from pipelines.warehouse.provenance import FORMAT_VERSION
from recsys.errors import Problem
from tests.helpers import Project, random_items, random_pairs


def rows(result):
    assert result.exit_code == 0, result.output
    return list(csv.DictReader(StringIO(result.stdout)))


def test_lists_and_views_in_each_format(published, tmp_path):
    listed = rows(published.cli("export", "lists", "--recommender", "cf"))
    assert len(listed) == len(published.rows("from recommendations where recommender = 'cf'"))
    published.cli("export", "hidden", "-o", tmp_path / "hidden.parquet")
    assert sorted(pl.read_parquet(tmp_path / "hidden.parquet").rows()) == published.built("hidden")


def test_a_relation_with_no_rows_is_still_a_latex_table(published):
    assert published.rows("from curve") == []
    table = published.cli("export", "curve", "--format", "latex").stdout
    columns = len(published.rows("describe curve"))
    assert rf"\begin{{tabular}}{{{'r' * columns}}}" in table


def test_an_export_clears_a_dead_writers_draft_and_spares_a_live_ones(published, tmp_path):
    with subprocess.Popen(["true"]) as dead:
        pass
    abandoned, in_use = (tmp_path / f".a[1].csv.partial.{pid}" for pid in (dead.pid, os.getppid()))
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


def test_a_folder_in_a_figures_place_is_named(published, tmp_path):
    (tmp_path / "leaderboard.svg").mkdir()
    refused = published.cli("export", "figures", "-o", tmp_path)
    assert "leaderboard.svg is a folder" in refused.stderr


@pytest.fixture
def spread(tmp_path):
    """A project that reads in every way that a study can, with no results yet."""
    project = Project(tmp_path / "[work]")
    folder = project.folder
    for name in ("data", "elsewhere", "pages"):
        (folder / name).mkdir()
    (folder / "data" / "2026").symlink_to(folder / "elsewhere")
    for name in ("test.csv", "theirs.csv", "model.py", "weights.csv", "behind.csv"):
        (folder / name).write_text("a\n1\n")
    (folder / "soft.csv").symlink_to("test.csv")
    (folder / "hard.csv").hardlink_to(folder / "test.csv")
    with chdir(folder), duckdb.connect("shop.duckdb") as shop:
        shop.execute("create view items as from 'behind.csv'")
    return project.configure(
        interactions={"path": "data/*/*.csv", "typo": True},
        items={"path": "shop.duckdb"},
        content=[{"source": "imdb-pages", "path": "pages"}],
        protocol={"test": "test.csv"},
        recommenders={
            "theirs": {"algorithm": "imported", "path": "theirs.csv"},
            "mine": {"algorithm": "model.py:Model", "table": "weights.csv"},
        },
    )


def test_an_export_never_lands_on_or_among_what_the_study_names(spread):
    (spread.home / "other" / "published").mkdir(parents=True)
    protected = Protected(locate(spread.file), spread.home)
    refused = """
        data/2026/new.csv data/2027/new.csv elsewhere/new.csv pages/new.html pages/../test.csv
        soft.csv hard.csv theirs.csv model.py weights.csv behind.csv study.toml
        home/other/report.html home/other/published/000001/history.parquet home/_fetched/a.csv
    """
    for name in refused.split():
        with pytest.raises(Problem, match="study's own files"):
            protected.require_free(spread.folder / name)
    for name in ("data/new.csv", "data/2026/new.parquet", "sup/new.csv", "home/other/new.csv"):
        protected.require_free(spread.folder / name)


def test_an_input_is_safe_after_the_project_has_moved(published, tmp_path):
    moved = Project(tmp_path)
    shutil.copytree(published.home, moved.home, symlinks=True)
    before = (tmp_path / "pairs.csv").read_text()
    assert "own files" in moved.cli("export", "interactions", "-o", tmp_path / "pairs.csv").stderr
    assert (tmp_path / "pairs.csv").read_text() == before


NOISY = """
import ctypes, os

class Model:
    def fit(self, train, content):
        print("noise")
        os.write(1, b"noise")
        ctypes.CDLL(None).printf(b"noise")
        self.train = train

    def score(self, users):
        return self.train[users] @ self.train.T @ self.train
"""


@pytest.mark.parametrize("where", [[], ["-o", "/dev/stdout"]])
@pytest.mark.slow
def test_what_a_model_prints_stays_out_of_the_csv(project, where):
    (project.folder / "model.py").write_text(NOISY)
    project.configure(recommenders={"mine": {"algorithm": "model.py:Model"}})
    output, log = project.process("export", "live", "--recommender", "mine", *where).communicate()
    assert len(output.splitlines()) == 1 + 40 * 10
    assert ("noise" in output, log.count("noise")) == (False, 3)


def test_an_export_that_cannot_be_written_gives_a_plain_message(published, tmp_path):
    process = published.process_with_full_disk(100, "export", "lists", "-o", tmp_path / "a.csv")
    message = process.communicate()[1]
    assert (process.returncode, "Traceback" in message) == (1, False)
    assert "File too large" in message
    assert not any(tmp_path.iterdir())


def test_a_table_that_older_results_cannot_fill_is_left_out(published, tmp_path, monkeypatch):
    monkeypatch.setitem(TABLES, "later", TableQuery("Later", "", "from not_invented_yet"))
    monkeypatch.setattr("pipelines.export.published.FORMAT_VERSION", FORMAT_VERSION + 1)
    assert "Left out later" in published.cli("export", "tables", "-o", tmp_path).stderr
    assert (tmp_path / "leaderboard.tex").exists()


def test_going_live_leaves_out_unreleased_items_and_refuses_a_truncated_input(project):
    project.write_items(
        [item | {"out": f"{2000 + n % 2 * 900}-01-01"} for n, item in enumerate(random_items())]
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
