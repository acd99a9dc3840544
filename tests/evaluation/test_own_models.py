"""A class in a file, another system's lists, and a sentence model."""

import csv
import os
import re

import pytest

from pipelines.api import run_study
from recsys.errors import Problem
from tests.helpers import ROOT, random_items

FLAT = """
import numpy as np

class Model:
    def __init__(self, value=0.5):
        self.value = value

    def fit(self, train, content):
        self.items = train.shape[1]
        train.data[:] = 0

    def score(self, users):
        return np.full((len(users), self.items), self.value)
"""


def plug_in(project, code, **settings):
    (project.folder / "model.py").write_text(code)
    return project.configure(recommenders={"mine": {"algorithm": "model.py:Model", **settings}})


def lists(project, name):
    query = f"select fold, user_id, rank, item_id from recommendations where recommender = '{name}'"
    return project.built("recommendations", f"{query} order by all")


def test_the_readmes_model_runs(project):
    code = re.search(
        r"```python\n(class MyModel.*?)```", (ROOT / "README.md").read_text(), re.DOTALL
    )
    plug_in(project, code[1], algorithm="model.py:MyModel")
    found = run_study(project.file, project.home).sql("from accuracy where recommender = 'mine'")
    assert found["map"].min() > 0


def test_equal_scores_are_at_the_level_of_chance_and_spoil_nothing(project):
    expected = lists(project, "sup")
    project.configure(recommenders={"sup": None})
    plug_in(project, FLAT).configure(recommenders={"zsup": {"algorithm": "sup"}})
    assert lists(project, "zsup") == expected
    ((recall,),) = project.built(
        "accuracy", "select recall from accuracy where (recommender, k) = ('mine', 10)"
    )
    assert recall == pytest.approx(10 / 23, abs=0.15)


def test_editing_a_model_rebuilds_only_it(project):
    plug_in(project, FLAT).run()
    rebuilt = plug_in(project, FLAT.replace("0.5", "0.7")).run()
    assert {name for name in rebuilt if name.startswith("lists_")} == {"lists_mine"}


def test_nothing_carries_over_from_fold_to_fold(project):
    code = FLAT.replace("train.data[:] = 0", "SEEN.append(train); assert len(SEEN) == 1")
    assert lists(plug_in(project, code + "SEEN = []"), "mine")


failures = pytest.mark.parametrize(
    ("code", "message"),
    [
        (FLAT.replace("0.5", "np.nan"), "its scores hold NaN"),
        (FLAT.replace("train.shape[1]", "1 / 0"), "model.py, line 9: ZeroDivisionError"),
        (FLAT.replace("np.full(", "print("), "scores have shape ()"),
        (FLAT.replace("Model", "Other"), "has no class Model"),
        ("def broken(:", "SyntaxError"),
        (FLAT.replace("0.5", "'high'"), "not an array of numbers"),
        ("raise SystemExit(0)", "SystemExit"),
    ],
)


@failures
def test_a_failure_is_named(project, code, message):
    with pytest.raises(Problem, match=f"recommender mine: .*{re.escape(message)}"):
        plug_in(project, code).built("lists_mine")


@pytest.mark.slow
@failures
def test_a_failure_is_named_publishes_nothing_and_keeps_the_others_work(project, code, message):
    result = plug_in(project, code).cli("run")
    assert result.exit_code == 1
    assert "recommender mine: " in result.stderr
    assert message in result.stderr
    assert not project.results.exists()
    assert not {"lists_cf", "lists_sup"} & plug_in(project, FLAT).run()


def test_a_model_that_calls_itself_a_hybrid_can_lead(project):
    plug_in(project, FLAT, family="hybrid").configure(recommenders={"cf": None, "sup": None})
    assert project.built("leaders", "select leader, hybrid from leaders") == [("mine", None)]


def imported(project, rows, **settings):
    project.write_pairs(rows, ["fold", "user_id", "rank", "item_id"], "theirs.csv")
    return project.configure(
        recommenders={"theirs": {"algorithm": "imported", "path": "theirs.csv", **settings}}
    )


def test_imported_lists_come_back_as_they_went_out(project):
    own = lists(project, "cf")
    assert lists(imported(project, own[::-1]), "theirs") == own


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: [((f + 1) % 3, *rest) for f, *rest in rows], "whom that fold does not test"),
        (lambda rows: [*rows, (*rows[0][:2], 99, "nothing")], "not a candidate"),
        (lambda rows: [*rows, rows[0]], "repeat a rank or an item"),
        (lambda rows: [row for row in rows if row[0] != 1], "no lists for fold 1"),
    ],
)
def test_lists_that_do_not_fit_are_refused(project, spoil, message):
    with pytest.raises(Problem, match=f"recommender theirs: .*{message}"):
        imported(project, spoil(lists(project, "cf"))).run()


def test_lists_that_leave_users_out_are_refused_unless_that_is_meant(project):
    own = lists(project, "cf")
    users = sorted({user for _, user, _, _ in own})
    most, fewer = ([row for row in own if row[1] in users[left_out:]] for left_out in (2, 3))
    assert lists(imported(project, most), "theirs") == most  # one user in twenty is let pass
    with pytest.raises(Problem, match=r"no list for 3 of the 40 test users.*set partial = true"):
        lists(imported(project, fewer), "theirs")
    assert lists(imported(project, fewer, partial=True), "theirs") == fewer


def test_lists_far_shorter_than_the_cutoff_are_refused_unless_that_is_meant(project):
    short = [row for row in lists(project, "cf") if row[2] == 1]
    with pytest.raises(Problem, match=r"1\.0 items on average, and are scored on 10"):
        lists(imported(project, short), "theirs")
    assert lists(imported(project, short, partial=True), "theirs") == short


def test_lists_made_on_another_split_are_refused(project):
    other = lists(project.configure(protocol={"folds": 1, "seed": 1}), "cf")
    with pytest.raises(Problem, match="has in training"):
        imported(project, other).configure(protocol={"seed": 0}).run()


def test_an_outside_tool_works_from_the_exported_splits_and_joins_a_hybrid(project):
    imported(project, [])
    (project.folder / "theirs.csv").unlink()
    assert project.cli("export", "splits", "-o", project.folder / "out").exit_code == 0
    rows = []
    for folder in (project.folder / "out").iterdir():
        read = {
            it.stem: list(csv.reader(it.read_text().splitlines()))[1:] for it in folder.iterdir()
        }
        assert not {*map(tuple, read["train"])} & {*map(tuple, read["test"])}
        for (user,) in read["users"]:
            items = [item for (item,) in read["candidates"] if [user, item] not in read["exclude"]]
            rows += [(folder.name[5:], user, *entry) for entry in enumerate(items, start=1)]
    both = {"algorithm": "hybrid", "of": ["cf", "theirs"]}
    assert len(lists(imported(project, rows).configure(recommenders={"both": both}), "both")) == 400


@pytest.mark.slow
@pytest.mark.skipif("CI" not in os.environ, reason="downloads a 90 MB model; set CI=1 to run it")
def test_a_sentence_model_matches_meanings_and_caches_by_text(project, monkeypatch):
    titles = ["a puppy and a hound", "dogs and their owners", "tax law", "baking bread"]
    project.write_items(
        [it | {"title": titles[n] if n < 4 else None} for n, it in enumerate(random_items())]
    )
    project.write_pairs([("u", "i0"), ("v", "i9")])
    project.write_pairs([("u", "i1")], name="test.csv")
    project.configure(protocol=None, recommenders=None).configure(
        protocol={"split": "files", "test": "test.csv"},
        recommenders={"meaning": {"algorithm": "embedding", "attributes": ["title"]}},
    )
    assert lists(project, "meaning")[0] == (0, "u", 1, "i1")
    monkeypatch.setattr("onnxruntime.InferenceSession", None)
    assert lists(project.configure(protocol={"seed": 1}), "meaning")[0] == (0, "u", 1, "i1")


def test_the_documented_notebook_example_runs():
    code = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/recommenders.md").read_text(), re.DOTALL
    )
    names = {}
    exec(code[-1], names)
    assert names["lists"] == [[2], [1, 2], [0]]
