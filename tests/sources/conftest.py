import time

import pytest

from pipelines.sources.web.fetcher import Fetcher
from pipelines.sources.web.network import Network
from tests.sources.formats import movielens_csv, serve_titles, serve_wikimedia, write
from tests.sources.helpers import Listener
from tests.sources.server import Server


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    monkeypatch.delenv("RECSYS_CONTACT", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(autouse=True)
def _waits_take_no_time(monkeypatch):
    """The clock stands still, except that a sleep moves it on at once."""
    now = float(int(time.time()))

    def sleep(seconds):
        nonlocal now
        now += seconds

    monkeypatch.setattr("pipelines.sources.web.clock.now", lambda: now)
    monkeypatch.setattr("pipelines.sources.web.clock.sleep", sleep)


@pytest.fixture
def fetcher(tmp_path):
    """Each call stands for a new run in the same home."""
    quick = {"delay": 0, "retries": 0}
    return lambda **keys: Fetcher(tmp_path, Network(**quick | keys), Listener())


@pytest.fixture
def server():
    with Server() as started:
        yield started


@pytest.fixture
def study(project):
    """A project with no data yet, that neither waits nor retries."""
    project.settings["interactions"] = None
    return project.configure(items=None, network={"delay": 0, "retries": 0})


@pytest.fixture
def films(study):
    write(study.folder / "ml", movielens_csv())
    return study.configure(interactions={"source": "movielens", "path": "ml"})


@pytest.fixture
def crawl(films, server):
    serve_titles(server)
    return films.configure(content=[{"source": "imdb-pages", "base_url": server.url}])


@pytest.fixture
def plots(films, server):
    serve_wikimedia(server)
    entry = {"source": "wikipedia", "base_url": server.url, "wikidata_url": server.url}
    return films.configure(content=[entry])
