import pytest

from tests.sources.formats import movielens_csv, serve_titles, write
from tests.sources.server import Server


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    monkeypatch.delenv("RECSYS_CONTACT", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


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
