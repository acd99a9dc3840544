"""The real webserver and daemon."""

import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from pipelines.warehouse.database import DatabaseError
from tests.helpers import RECSYS, random_pairs

pytestmark = pytest.mark.slow
PATIENCE = 180


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(OSError, DatabaseError):
            if condition():
                return
        time.sleep(0.5)
    raise TimeoutError


@contextmanager
def ui(home, *studies):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = subprocess.Popen([*RECSYS, "ui", *studies, "--home", home, "--port", str(port)])
    try:
        wait_for(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
        family = psutil.Process(server.pid).children(recursive=True)
        listening = [c for it in family for c in it.net_connections() if c.status == "LISTEN"]
        assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def test_materialise_the_demo_in_a_browser_and_see_a_chart(tmp_path, browser):
    page = browser.new_page(viewport={"width": 1600, "height": 1000})
    page.set_default_timeout(PATIENCE * 1000)
    with ui(tmp_path) as address:
        page.goto(f"{address}/locations/pipelines.definitions/asset-groups/demo")
        page.get_by_role("button", name="Materialize all").click()
        wait_for((tmp_path / "demo" / "report.html").exists)
        page.goto(f"{address}/runs")
        page.get_by_text("Success").first.wait_for()
        page.goto(f"{address}/assets/demo/accuracy")
        page.get_by_text("[Show Markdown]").first.click()
        assert page.get_by_alt_text("accuracy").evaluate("image => image.naturalWidth") > 300
    page.close()


def test_the_daemon_publishes_appended_rows_and_changed_settings(project):
    project.configure(refresh={"quiet_seconds": 1}).run()
    with ui(project.home, project.file):
        with (project.folder / "pairs.csv").open("a") as file:
            file.write("newcomer,i1\n")
        wait_for(lambda: len(project.rows("from interactions")) == len(random_pairs()) + 1)
        project.configure(recommenders={"sup": None, "top": {"algorithm": "popular"}})
        wait_for(lambda: ("top",) in project.rows("select recommender from accuracy"))
    assert project.rows("select max(publication) from history") == [(3,)]
