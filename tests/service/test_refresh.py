"""Only what a change touches is rebuilt, and history is kept."""

import shutil
import subprocess
import sys

import pytest

from recsys.errors import Problem
from tests.helpers import ROOT, random_items, random_pairs


def recommenders(steps):
    return {name.removeprefix("lists_") for name in steps if name.startswith("lists_")} - {
        "bestsellers"
    }


def publications(project):
    return sorted(int(path.name) for path in (project.results.parent / "published").iterdir())


def test_nothing_changed_rebuilds_and_publishes_nothing(published):
    published.write_pairs(random_pairs())
    published.configure(refresh={"keep": 5})
    assert published.run() == set()
    assert "Nothing has changed" in published.cli("run").stderr
    assert publications(published) == [1]


def test_one_changed_row_is_noticed(published):
    published.write_pairs([("u0", "i99"), *random_pairs()[1:]])
    assert recommenders(published.run()) == {"cf", "sup"}
    assert ("u0", "i99") in published.rows("from interactions")


def test_a_changed_setting_rebuilds_that_recommender_and_what_follows(published):
    rebuilt = published.configure(recommenders={"sup": {"algorithm": "sup", "neighbours": 2}}).run()
    assert recommenders(rebuilt) == {"sup"}
    assert {"hits", "accuracy"} <= rebuilt
    assert not {"raw_interactions", "held_out"} & rebuilt


def test_changed_text_leaves_collaborative_lists_alone(published):
    published.write_items(random_items(seed=1))
    assert recommenders(published.run()) == {"sup"}


def test_a_removed_recommender_leaves_no_rows_and_can_return(published):
    before = published.rows("from recommendations order by all")
    assert recommenders(published.configure(recommenders={"sup": None}).run()) == set()
    for relation in ("recommendations", "accuracy", "coverage", "recommenders"):
        assert published.rows(f"select distinct recommender from {relation}") == [("cf",)]
    published.configure(recommenders={"sup": {"algorithm": "sup"}}).run()
    assert published.rows("from recommendations order by all") == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("sql/metrics/lineup_accuracy.sql", "avg(columns", "1 - avg(columns"),
        ("recsys/algorithms/user_knn.py", "Count = 75", "Count = 1"),
    ],
)
def test_changed_code_or_sql_never_serves_an_old_result(project, tmp_path, file, old, new):
    project.run()
    before = project.rows("select round(map, 9) from accuracy")
    for folder in ("recsys", "pipelines", "sql"):
        shutil.copytree(ROOT / folder, tmp_path / "code" / folder)
    changed = tmp_path / "code" / file
    changed.write_text(changed.read_text().replace(old, new))
    assert project.process(cwd=tmp_path / "code").wait() == 0
    assert project.rows("select round(map, 9) from accuracy") != before


def test_more_data_leaves_the_split_in_place(project):
    pairs = random_pairs(users=300, items=200, density=0.2)
    project.write_pairs(pairs)
    before = set(project.configure(protocol=None).built("hidden"))
    project.write_pairs(pairs + random_pairs(1, users=300, items=200, density=0.0125))
    assert len(project.built("interactions")) >= 1.045 * len(pairs)
    after = set(project.built("hidden"))
    assert {row[:2] for row in before} <= {row[:2] for row in after}
    assert len(before & after) >= 0.9 * len(before)


@pytest.mark.slow
def test_history_outlives_pruning_and_the_private_database(project):
    project.configure(refresh={"keep": 2})
    for seed in range(4):
        project.write_pairs(random_pairs(seed))
        project.run()
        shutil.rmtree(project.results.parent / "build")
    assert publications(project) == [3, 4]
    kept = project.rows("select distinct publication, activities from history order by all")
    assert kept == [(seed + 1, len(random_pairs(seed))) for seed in range(4)]


@pytest.mark.slow
def test_pruning_spares_a_file_that_is_being_read(project):
    project.configure(refresh={"keep": 1}).run()
    code = "import duckdb, sys; db = duckdb.connect(sys.argv[1], True); print(flush=True); input()"
    command = [sys.executable, "-c", code, project.results]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        project.configure(protocol={"seed": 1}).run()
        assert publications(project) == [1, 2]
        reader.communicate(b"\n")
    project.run()
    assert publications(project) == [2]


@pytest.mark.slow
def test_a_halved_input_is_refused_until_it_is_accepted(published):
    published.write_pairs(random_pairs()[:150])
    for _ in range(2):
        refused = published.cli("run")
        assert refused.exit_code == 1
        assert f"has 150 rows, down from {len(random_pairs())}" in refused.stderr
    assert publications(published) == [1]
    assert published.cli("run", "--accept-shrink").exit_code == 0
    assert published.rows("select activities from dataset_stats") == [(150,)]


@pytest.mark.parametrize("file", ["pairs.csv", "items.jsonl"])
def test_an_empty_input_leaves_the_last_results(published, file):
    (published.folder / file).write_text("")
    with pytest.raises(Problem, match=file):
        published.run()
    assert publications(published) == [1]


def test_a_deleted_report_or_link_comes_back(published):
    published.results.unlink()
    published.results.with_name("report.html").unlink()
    assert published.cli("sql", "from accuracy").exit_code == 0
    published.cli("run")
    assert published.results.exists()
    assert published.results.with_name("report.html").exists()
