import shutil

import pytest

from tests.helpers import Project, cli


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo's home and what its run printed. Tests must not change it."""
    home = tmp_path_factory.mktemp("demo")
    result = cli("run", "--home", home)
    assert result.exit_code == 0, result.output
    return home, result


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
