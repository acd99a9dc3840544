"""A real Dask cluster of two worker processes, on loopback."""

import socket

import pytest

from recsys.errors import Problem

distributed = pytest.importorskip("distributed")

# The first task to run this takes its worker down with it.
SUICIDAL = """
import os, signal
from pathlib import Path

class Model:
    def fit(self, train, content):
        self.train, marker = train, Path(__file__).with_name("kill-once")
        if marker.exists():
            marker.unlink()
            os.kill(os.getpid(), signal.SIGKILL)

    def score(self, users):
        return self.train[users] @ self.train.T @ self.train
"""


def test_a_cluster_gives_the_local_lists_though_a_worker_dies(project):
    (project.folder / "model.py").write_text(SUICIDAL)
    project.configure(
        recommenders={
            "mine": {"algorithm": "model.py:Model"},
            "upa": {"algorithm": "upa", "tune": True},
            "ease": {"algorithm": "ease"},
        }
    )
    local = project.built("recommendations")
    project.home = project.folder / "remote"
    (project.folder / "kill-once").touch()
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        project.configure(compute={"scheduler": cluster.scheduler_address})
        assert project.built("recommendations") == local
    assert not (project.folder / "kill-once").exists()


def test_a_scheduler_that_is_not_there_is_named(project, monkeypatch):
    monkeypatch.setattr("pipelines.cluster._TIMEOUT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(Problem, match=f"no Dask scheduler answers at {address}"):
            project.configure(compute={"scheduler": address}).run()
