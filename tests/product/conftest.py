import pytest

from tests.helpers import Project


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """A small study with results. Tests must not change it."""
    project = Project(tmp_path_factory.mktemp("published"))
    project.run()
    return project
