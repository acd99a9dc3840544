import shutil
from copy import deepcopy

import pytest

from tests.helpers import Project, cli
from tests.postgres import running_server


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        if {"demo", "postgres"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def _published_once(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("published"))
    project.run(charts=True)
    return project, project.folder.rename(project.folder.with_suffix(".kept"))


@pytest.fixture
def published(_published_once):
    """A `project` that has run once. Its copy goes where it ran, as paths are in its settings."""
    project, kept = _published_once
    shutil.copytree(kept, project.folder, symlinks=True)
    yield deepcopy(project)
    shutil.rmtree(project.folder)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo's home and what its run printed. Tests must not change it, and count as slow."""
    home = tmp_path_factory.mktemp("demo")
    result = cli("run", "--home", home)
    assert result.exit_code == 0, result.output
    return home, result


@pytest.fixture(scope="session")
def _postgres_server():
    with running_server() as server:
        yield server


@pytest.fixture
def postgres(_postgres_server, monkeypatch):
    """A real server with an empty database, whose URL is in SHOP_DATABASE. It counts as slow."""
    _postgres_server.reset()
    monkeypatch.setenv("SHOP_DATABASE", _postgres_server.url)
    return _postgres_server


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
