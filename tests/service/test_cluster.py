"""A real Dask cluster of two worker processes, on loopback."""

import os
import signal
import socket
from contextlib import closing, suppress

import pytest

from pipelines.cluster import Cluster
from recsys.algorithms import Sup
from recsys.content import Content
from recsys.errors import Problem
from recsys.harness import recommend
from tests.algorithms.worlds import random_world
from tests.helpers import random_pairs

pytestmark = pytest.mark.slow
distributed = pytest.importorskip("distributed")
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
ORDERED = ["ease", "sequence", "content-ease", "lookalike"]

# The first task to run this takes its worker down with it.
SUICIDAL = """
from pathlib import Path
from tests.service.test_cluster import die_once

class Model:
    def fit(self, train, content):
        self.train = train
        die_once(Path(__file__).with_name("kill-once"))

    def score(self, users):
        return self.train[users] @ self.train.T @ self.train
"""


def die_once(marker):
    with suppress(FileNotFoundError):
        marker.unlink()
        os.kill(os.getpid(), signal.SIGKILL)


def deadly_content(marker, items):
    die_once(marker)
    return Content(items)


@pytest.fixture
def scheduler():
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster:
        yield cluster.scheduler_address


def test_a_cluster_gives_the_local_lists_though_a_worker_dies(project, scheduler):
    (project.folder / "model.py").write_text(SUICIDAL)
    rows = [(*pair, step * 7 % 11) for step, pair in enumerate(random_pairs(users=90))]
    project.write_pairs(rows, ["user_id", "item_id", "step"])
    project.configure(
        recommenders={
            "mine": {"algorithm": "model.py:Model"},
            "upa": {"algorithm": "upa", "tune": True},
            **{name: {"algorithm": name} for name in ORDERED},
            "both": {"algorithm": "hybrid", "of": ["upa", *ORDERED]},
        },
        interactions={"order": "step"},
    )
    local = project.built("recommendations")
    project.home = project.folder / "remote"
    (project.folder / "kill-once").touch()
    assert project.configure(compute={"scheduler": scheduler}).built("recommendations") == local
    assert not (project.folder / "kill-once").exists()


def test_a_worker_may_die_while_it_receives_data(scheduler, tmp_path, monkeypatch):
    (fold, content), marker = random_world(0), tmp_path / "kill-once"
    marker.touch()
    monkeypatch.setattr(Content, "__reduce__", lambda it: (deadly_content, (marker, it.items)))
    with closing(Cluster(scheduler)) as cluster:
        found = cluster.recommend(Sup(), [(fold, content, 5)])
    assert found[0].rows() == recommend(Sup(), fold, content, 5).rows()
    assert not marker.exists()


def test_a_scheduler_that_is_not_there_is_named(project, monkeypatch):
    monkeypatch.setattr("pipelines.cluster._TIMEOUT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(Problem, match=f"no Dask scheduler answers at {address}"):
            project.configure(compute={"scheduler": address}).run()


def test_a_scheduler_that_goes_away_is_named(monkeypatch):
    monkeypatch.setattr("pipelines.cluster._TIMEOUT_SECONDS", 2)
    fold, content = random_world(0)
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as remote:
        cluster = Cluster(remote.scheduler_address)
    with closing(cluster), pytest.raises(Problem, match="was lost"):
        cluster.recommend(Sup(), [(fold, content, 5)])
