"""A study as a dict, its data as frames, and its model as a class."""

import sys
import threading
from contextlib import contextmanager
from types import ModuleType

import numpy as np
import pandas as pd
import polars as pl
import pytest

from pipelines.notebook.given import as_file
from pipelines.run import start_run
from pipelines.watcher import Watcher
from recsys.errors import Problem
from tests.helpers import random_items, random_pairs

LISTS = "select recommender, fold, user_code, rank, item_code from lists order by all"
CELL = """
import abc, dataclasses
import numpy as np
fitted = []

@dataclasses.dataclass
class Base(abc.ABC):
    unused: int = 0

    def fit(self, train, content):
        self.train = train

class Mine(Base):
    seen = []

    def fit(self, train, content):
        super().fit(train, content)
        assert not fitted and not self.seen, "another fold's data is still here"
        fitted.append(train), self.seen.append(train)

    def score(self, users):
        return SIGN * np.tile(self.train.sum(axis=0), (len(users), 1))
"""


@pytest.fixture
def study(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    return project.settings | {"name": "given"}


@pytest.fixture
def cell():
    names = {"__name__": "__main__", "SIGN": 1}
    exec(CELL, names)
    return names


@contextmanager
def started(study, project):
    with (
        as_file(study, project.home, Watcher()) as file,
        start_run(file, project.home, Watcher()) as run,
    ):
        yield run.build


def lists(study, project):
    with started(study, project) as build:
        build.ensure_sound("lists")
        return build.db.rows(LISTS)


def is_cached(study, project, step):
    with started(study, project) as build:
        return build.ensure(step).reused


def pairs():
    return pl.DataFrame(random_pairs(), ["user_id", "item_id"], orient="row")


@pytest.mark.parametrize(
    ("interactions", "items"),
    [
        (pairs(), pl.DataFrame(random_items()).lazy()),
        (
            {"frame": pd.DataFrame(pairs().to_dict(as_series=False)).astype("category")},
            pd.DataFrame(random_items()).set_index("item_id"),
        ),
    ],
    ids=["polars", "pandas"],
)
def test_frames_give_the_lists_of_the_same_files(project, study, interactions, items):
    study["interactions"] = interactions
    study["items"] = {"frame": items, "attributes": ("title", "tags")}
    study["protocol"] = study["protocol"] | {"folds": np.int64(3)}
    assert lists(study, project) == project.built("lists", LISTS)
    assert is_cached(study, project, "raw_interactions")
    assert not list(project.home.rglob("*.parquet"))


def test_a_changed_frame_is_read_anew(project, study):
    assert not is_cached(study | {"interactions": pairs()}, project, "raw_interactions")
    assert not is_cached(study | {"interactions": pairs()[1:]}, project, "raw_interactions")


def test_a_class_follows_all_that_it_refers_to_and_is_left_as_it_was(project, study, cell):
    study["recommenders"] = {"mine": cell["Mine"], "top": {"algorithm": "popular"}}
    first = lists(study, project)
    assert [row[1:] for row in first if row[0] == "mine"] == [
        row[1:] for row in first if row[0] == "top"
    ]
    assert cell["fitted"] == cell["Mine"].seen == []
    exec(CELL, cell)  # the cell is run again, unchanged
    study["recommenders"]["mine"] = cell["Mine"]
    assert is_cached(study, project, "lists")
    cell["SIGN"] = -1
    assert lists(study, project) != first


def test_a_module_beside_the_notebook_counts_as_it_is_loaded(project, study, cell, monkeypatch):
    (project.folder / "own_helper.py").write_text("def sign():\n    return 1\n")
    monkeypatch.syspath_prepend(project.folder)
    exec("import own_helper\n" + CELL.replace("SIGN", "own_helper.sign()"), cell)
    monkeypatch.setitem(sys.modules, "own_helper", sys.modules.pop("own_helper"))
    study["recommenders"] = {"mine": {"algorithm": cell["Mine"]}}
    first = lists(study, project)
    exec("def sign():\n    return -1\n", vars(cell["own_helper"]))
    assert lists(study, project) != first


def test_a_class_from_a_module_elsewhere_is_never_stale(project, study, monkeypatch):
    module = ModuleType("elsewhere")
    monkeypatch.setitem(sys.modules, "elsewhere", module)
    exec(CELL.replace("assert not", "# "), vars(module))
    module.SIGN, study["recommenders"] = 1, {"mine": module.Mine}
    first = lists(study, project)
    module.SIGN = -1
    assert lists(study, project) != first


def test_what_a_method_reads_natively_counts_too(project, study, cell):
    reading = "__import__('polars').read_csv(WEIGHTS).item()"
    exec(CELL.replace("SIGN", reading), cell)
    cell["WEIGHTS"], study["recommenders"] = "sign.csv", {"mine": cell["Mine"]}
    (project.folder / "sign.csv").write_text("sign\n1\n")
    first = lists(study, project)
    (project.folder / "sign.csv").write_text("sign\n-1\n")
    assert lists(study, project) != first


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda cell: {"name": "my study"}, '^the study: "my study" cannot name'),
        (lambda cell: {"protocol": {"fold": 3}}, '^the study: protocol: unknown key "fold"'),
        (
            lambda cell: {"interactions": {"frame": pairs(), "user": "reader"}},
            '^the frame of interactions has no column "reader"',
        ),
        (lambda cell: {"interactions": {"frame": pairs(), "path": "a.csv"}}, "leave out its path"),
        (lambda cell: {"interactions": pairs().lazy().select("x")}, "cannot be read as a table"),
        (lambda cell: {"recommenders": {"mine": cell["Mine"]()}}, "give the class Mine itself"),
        (lambda cell: {"recommenders": {"mine": cell["Base"]}}, "Base needs fit.* and score"),
        (
            lambda cell: {"recommenders": {"mine": {"algorithm": cell["Mine"], "all": pairs()}}},
            "recommenders.mine.all cannot be a frame",
        ),
        (
            lambda cell: (
                cell.update(SIGN=threading.Lock()) or {"recommenders": {"m": cell["Mine"]}}
            ),
            "Mine refers to something that cannot be copied",
        ),
    ],
)
def test_a_mistake_is_named_in_the_notebooks_terms(project, study, cell, change, message):
    with pytest.raises(Problem, match=message):
        lists(study | change(cell), project)
