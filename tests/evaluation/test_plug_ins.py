"""What a user's own class is given, what it cannot reach, and what counts as its code."""

import json
import sys
from datetime import datetime
from types import ModuleType

import polars as pl
import pytest

from recsys.errors import Problem
from tests.evaluation.splitting import random_rows, set_up
from tests.evaluation.test_own_models import lists, plug_in

MODEL = """
from pathlib import Path
import numpy as np
import polars as pl
{imports}

class Model:
    def __init__(self, size=2, seen=None):
        self.size, self.seen = size, seen

    def fit(self, train, content{more}):
        self.train = train.copy()
        {fit}

    def score(self, users):
        {score}
        return ({sign}) * (self.train[users] @ self.train.T @ self.train).toarray()
"""


def model(imports="", more="", fit="pass", score="pass", sign="1"):
    return MODEL.format(imports=imports, more=more, fit=fit, score=score, sign=sign)


def rebuilt(project):
    with project.start() as run:
        return not run.build.ensure("lists_mine").reused


def test_a_fit_that_names_events_gets_the_rows_behind_its_matrix(project):
    rows = random_rows(0)
    set_up(project, "time", rows, dates=["2026-02-10"], folds=None)
    fit = """
        assert set(zip(events["user"], events["item"])) == set(zip(*train.nonzero()))
        events.write_parquet(Path(__file__).with_name("seen.parquet"))"""
    assert lists(plug_in(project, model(more=", events", fit=fit)), "mine")
    seen = pl.read_parquet(project.folder / "seen.parquet")
    assert " ".join(seen.columns) == "user item user_id item_id time order rating weight"
    assert sorted(seen.drop("user", "item").rows()) == sorted(
        (user, item, datetime(*day.timetuple()[:3]), None, stars, 1)
        for user, item, stars, day in rows
        if stars >= 4 and str(day) < "2026-02-10"
    )


def test_a_model_cannot_change_what_others_or_later_folds_read(project):
    expected = lists(project, "sup"), lists(project, "cf")
    spoil = """
        assert content.vectors().max() > 0 and content.items["title"][0] and train.max() == 1
        assert events["weight"].min() == 1 and self.seen == []
        self.seen.append(1)
        content.vectors().data[:] = train.data[:] = 0
        content.items[0, "title"], events[0, "weight"] = "", 0"""
    project.home = project.folder / "other"
    plug_in(project, model(more=", events", fit=spoil), seen=[])
    with project.start() as run:
        for name in ("lists_mine", "lists_sup", "lists_cf"):
            run.build.ensure(name)
    assert (lists(project, "sup"), lists(project, "cf")) == expected


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("helper.py", model(imports="import helper", sign="helper.SIGN")),
        ("helper.py", model(score="import helper", sign="helper.SIGN")),
        ("helper.py", model(sign="__import__('hel' + 'per').SIGN")),
        ("tools/signs.py", model(imports="from tools.signs import SIGN", sign="SIGN")),
        ("sign.txt", model(sign="int(Path(__file__).with_name('si' + 'gn.txt').read_text()[-2:])")),
        (
            "sign.csv",
            model(sign="int(pl.read_csv(Path(__file__).with_name('sign.csv')).columns[0][-2:])"),
        ),
    ],
    ids=["import", "late", "dynamic", "package", "data", "native"],
)
def test_what_a_model_imports_or_reads_counts_as_its_code(project, file, code):
    path = project.folder / file
    path.parent.mkdir(exist_ok=True)
    path.write_text("SIGN = +1")
    before = lists(plug_in(project, code), "mine")
    assert not rebuilt(project)
    path.write_text("SIGN = -1")
    assert lists(project, "mine") != before
    assert not {"helper", "tools"} & sys.modules.keys()


@pytest.mark.parametrize(
    ("imports", "sign"),
    [
        ("from os import environ", "int(environ['SIGN'])"),
        ("", "1.5 - len(list(Path('parts').iterdir()))"),
        ("", "1.5 - len(pl.read_csv('parts/*.csv'))"),
        ("", "0.5 - Path('parts/b.csv').exists()"),
        ("import elsewhere", "elsewhere.SIGN"),
    ],
    ids=["environment", "folder", "pattern", "new file", "caller's module"],
)
def test_a_model_that_reads_more_than_files_is_never_stale(project, monkeypatch, imports, sign):
    elsewhere = ModuleType("elsewhere")
    elsewhere.__file__, elsewhere.SIGN = str(project.folder / "src" / "elsewhere.py"), 1
    monkeypatch.setitem(sys.modules, "elsewhere", elsewhere)
    monkeypatch.setenv("SIGN", "1")
    monkeypatch.chdir(project.folder)
    (parts := project.folder / "parts").mkdir()
    (parts / "a.csv").write_text("x\n1\n")
    before = lists(plug_in(project, model(imports=imports, sign=sign)), "mine")
    elsewhere.SIGN = -1
    monkeypatch.setenv("SIGN", "-1")
    (parts / "b.csv").write_text("x\n1\n")
    assert lists(project, "mine") != before


def test_a_helper_carries_nothing_from_fold_to_fold(project):
    (project.folder / "helper.py").write_text("SEEN = []")
    fit = "helper.SEEN.append(1); assert len(helper.SEEN) == 1"
    assert lists(plug_in(project, model(imports="import helper", fit=fit)), "mine")


def test_a_helper_that_the_caller_has_imported_is_read_anew(project, monkeypatch):
    (project.folder / "notebooks_own.py").write_text("FRESH = False")
    monkeypatch.syspath_prepend(project.folder)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    theirs = __import__("notebooks_own")
    (project.folder / "notebooks_own.py").write_text("FRESH = True")
    code = model(imports="import notebooks_own", fit="assert notebooks_own.FRESH")
    assert lists(plug_in(project, code), "mine")
    assert sys.modules.pop("notebooks_own") is theirs


def test_a_log_that_a_model_writes_is_not_its_code(project):
    fit = "print(1, file=Path(__file__).with_name('log.txt').open('a'))"
    assert rebuilt(plug_in(project, model(fit=fit)))
    (project.folder / "log.txt").write_text("cleared")
    assert not rebuilt(project)


def test_a_failure_in_a_helper_names_its_line(project):
    (project.folder / "helper.py").write_text("def share():\n    return 1 / 0")
    with pytest.raises(Problem, match=r"helper\.py, line 2: ZeroDivisionError"):
        lists(plug_in(project, model(imports="import helper", sign="helper.share()")), "mine")


def test_tuning_starts_at_the_constructors_defaults(project):
    plug_in(project, model(), tune={"size": [1, 2, 3, 4, 5]})
    ((settings,),) = project.built("trials", "select settings from trials where best")
    assert json.loads(settings) == {"size": 2}
