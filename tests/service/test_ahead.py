"""Making steps two at a time changes nothing but the time that it takes."""

import gc
import sys
import threading
from importlib import import_module
from types import SimpleNamespace

import pytest
from threadpoolctl import threadpool_info

from pipelines.run import start_run
from pipelines.study.locate import locate
from pipelines.warehouse.ahead import work_ahead
from pipelines.warehouse.build import Build
from pipelines.watcher import Watcher
from recsys.algorithms import UserKnn
from recsys.errors import Problem
from recsys.machine import require_memory
from tests.helpers import random_pairs


@pytest.fixture(autouse=True)
def room_for_two(monkeypatch):
    monkeypatch.setattr("recsys.machine._threads", lambda: 2)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=5e9))


@pytest.fixture
def made_ahead(monkeypatch):
    """The steps that were made on a thread other than the main one."""
    names, make = set(), Build._make

    def watched(build, step, recipe):
        version = make(build, step, recipe)
        if threading.current_thread() is not threading.main_thread():
            names.add(step.name)
        return version

    monkeypatch.setattr(Build, "_make", watched)
    return names


def test_lists_and_trials_are_those_made_in_turn(project, made_ahead):
    members = {name: {"algorithm": name, "tune": True} for name in ("ease", "upa", "lookalike")}
    hybrids = {
        "all": {"algorithm": "hybrid", "of": ["cf", "sup", *members]},
        "some": {"algorithm": "hybrid", "of": ["cf", "ease"]},
    }
    project.configure(recommenders=members | hybrids, tuning={"budget": 3})
    project.write_pairs(random_pairs(users=300))
    compared = ("lists", "trials", "hybrid_workings")
    in_turn = [project.built(name) for name in compared]
    assert all(in_turn)
    assert not made_ahead
    project.home = project.folder / "another"
    project.run()
    assert {"lists_all", "lists_some", "trials_ease", "hybrid_workings"} <= made_ahead
    assert [project.built(name) for name in compared] == in_turn


def test_each_step_is_announced_once_and_on_the_callers_thread(project, made_ahead):
    class Listening(Watcher):
        def step(self, name, total):
            heard.append((name, threading.current_thread()))

    heard = []
    with start_run(locate(project.file), project.home, Listening()) as run:
        work_ahead(run.build)
        steps = run.build.plan.steps
    assert sorted(name for name, _ in heard) == sorted(steps)
    assert {thread for _, thread in heard} == {threading.main_thread()}
    assert "lists_cf" in made_ahead
    assert not any(steps[name].layer == "sources" for name in made_ahead)


@pytest.mark.parametrize("threads", [1, 2])
def test_the_live_fold_is_read_after_all_that_is_tested(project, monkeypatch, threads):
    made, make = [], Build._make

    def watched(build, step, recipe):
        made.append(step.name)
        return make(build, step, recipe)

    monkeypatch.setattr(Build, "_make", watched)
    monkeypatch.setattr("recsys.machine._threads", lambda: threads)
    project.configure(live={"recommender": "cf"}).run()
    assert made.index("live.training") > max(map(made.index, ["lists_sup", "verdict"]))


def test_a_run_leaves_the_callers_process_as_it_was(project, made_ahead):
    def settings():
        threads = {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}
        return sys.getswitchinterval(), gc.get_threshold(), threads

    import_module("recsys.scikit")  # which loads the other pools of threads
    before = settings()
    project.run()
    assert made_ahead
    assert settings() == before


def test_a_users_own_model_is_never_run_beside_another(project, made_ahead):
    (project.folder / "model.py").write_text(
        "class Model:\n"
        "    def fit(self, train, content): self.train = train\n"
        "    def score(self, users): return self.train[users]\n"
    )
    mine = {"mine": {"algorithm": "model.py:Model"}}
    assert "lists_mine" in project.configure(recommenders=mine).run()
    assert not made_ahead


@pytest.mark.parametrize(("needed", "refusal"), [(3e9, None), (6e9, r"cf: it needs about 6\.0 GB")])
def test_what_fits_in_memory_only_alone_is_made_alone(project, monkeypatch, needed, refusal):
    fit = UserKnn.fit

    def hungry(model, train, content):
        require_memory(needed, "it", "use less")
        return fit(model, train, content)

    monkeypatch.setattr(UserKnn, "fit", hungry)
    if refusal:
        with pytest.raises(Problem, match=refusal):
            project.run()
    else:
        assert "lists_cf" in project.run()
