"""The real web server and daemon. Most tests share one, and each has a study of its own on it."""

import os
import signal
import tomllib

import psutil
import pytest

from pipelines.assets.outline import STAGES
from pipelines.study.locate import PRESETS
from tests.helpers import Project, cli, random_pairs
from tests.service.served import PATIENCE, Served, wait_for
from tests.sources.formats import movielens_csv, serve_files, zipped
from tests.sources.server import Reply, Server, closed_port

pytestmark = pytest.mark.slow
STALLING = """
import pathlib, time

class Model:
    def fit(self, train, content):
        self.train, flag = train, pathlib.Path(__file__).with_suffix(".stall")
        if flag.exists():
            flag.unlink()
            time.sleep(600)

    def score(self, users):
        return self.train[users] @ (self.train.T @ self.train)
"""


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    root, found = tmp_path_factory.mktemp("served"), {}
    for name in ("clicked", "edited", "watched", "mistyped", "timed", "fetched"):
        project = found[name] = Project(root / name)
        project.home, project.results = root / "home", root / "home" / name / "results.duckdb"
        project.configure(name=name, refresh={"watch": False, "quiet_seconds": 1})
    return found


@pytest.fixture(scope="module")
def ui(studies):
    with Served(studies["clicked"].home, *(study.file for study in studies.values())) as served:
        yield served


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(PATIENCE * 1000)
    yield page
    page.close()


def test_it_listens_on_loopback_and_shows_only_the_studies_named(ui, studies):
    family = psutil.Process(ui.process.pid).children(recursive=True)
    listening = [c for one in family for c in one.net_connections() if c.status == "LISTEN"]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
    keys = ui.ask("{ assetNodes { assetKey { path } } }")
    assert {node["assetKey"]["path"][0] for node in keys} == set(studies)
    assert (
        "another `recsys ui` serves"
        in cli(
            "ui", "--port", closed_port().rpartition(":")[2], "--home", studies["timed"].home
        ).stderr
    )


def test_from_the_first_screen_to_the_report(ui, studies, page):
    page.goto(ui.address)
    boxes = [
        page.locator(f'.group [data-tooltip="{name}"]').first.bounding_box() for name in STAGES
    ]
    assert [box["x"] for box in boxes] == sorted({box["x"] for box in boxes})
    assert all(box["height"] > 20 and box["x"] + box["width"] < 1440 for box in boxes)

    page.goto(f"{ui.address}/locations/pipelines.definitions/jobs/refresh_clicked")
    page.get_by_role("button", name="Materialize all").click()
    wait_for(lambda: "SUCCESS" in ui.runs("clicked").values())
    assert not ui.stale("clicked")
    page.goto(f"{ui.address}/assets/clicked/accuracy")
    page.get_by_text("[Show Markdown]").first.click()
    assert page.get_by_alt_text("accuracy").evaluate("image => image.naturalWidth") > 300

    page.goto(f"{ui.address}/assets/clicked/results")
    (answer,) = studies["clicked"].rows("select answer from verdict")[0]
    shown = page.get_by_text(answer).first.bounding_box()
    assert shown["y"] + shown["height"] < 900
    with page.expect_popup() as opened:
        page.get_by_role("link", name="/reports/clicked").click()
    opened.value.get_by_text(answer).first.wait_for()
    for other in ("timed2", "..", "clicked%2Fresults.duckdb"):
        assert answer not in ui.http.get(f"{ui.address}/reports/{other}").text


def test_figures_and_stale_marks_follow_the_disk(ui, studies):
    project = studies["edited"]
    for seed in (0, 1):  # as from cron
        project.write_pairs(random_pairs(seed))
        project.run()
        wait_for(lambda seed=seed: ui.figures("edited", "results")["publication"] == seed + 1)
    (expected,) = project.rows("select map from accuracy where recommender = 'cf' and k = 10")[0]
    assert ui.figures("edited", "accuracy")["map@10 cf"] == pytest.approx(expected)
    wait_for(lambda: not ui.stale("edited"))
    assert ui.check("edited", "lists")[0] == "SUCCEEDED"
    assert not ui.runs("edited")

    project.configure(recommenders={"cf": {"algorithm": "user-knn", "neighbours": 7}})
    stale = wait_for(lambda: ui.stale("edited"))
    assert {"lists_cf", "lists", "accuracy", "verdict", "results"} <= stale
    assert not {"lists_sup", "hidden", "raw_interactions"} & stale
    settings = ui.assets("edited", "metadataEntries { ... on JsonMetadataEntry { jsonString } }")
    assert '"neighbours": 7' in settings["lists_cf"]["metadataEntries"][0]["jsonString"]
    assert not ui.materialise("edited", "lists_cf")
    assert ui.stale("edited") == stale - {"lists_cf"}

    project.write_pairs(random_pairs(2))
    stale = wait_for(lambda: (found := ui.stale("edited")) >= {"raw_interactions"} and found)
    assert "raw_items" not in stale
    assert not ui.materialise("edited", "results")
    assert not ui.stale("edited")


def test_a_watched_study_publishes_changes_and_stops_at_a_short_input(ui, studies):
    project = studies["watched"]
    project.run()
    project.write_pairs([*random_pairs(), ("newcomer", "i1")])
    project.configure(
        refresh={"watch": True}, recommenders={"sup": None, "top": {"algorithm": "popular"}}
    )
    wait_for(lambda: list(ui.runs("watched").values()) == ["SUCCESS"])
    assert ("top",) in project.rows("select recommender from accuracy")
    assert ("newcomer", "i1") in project.rows("from interactions")
    wait_for(lambda: not ui.stale("watched"))
    assert "lists_top" in ui.assets("watched", "")

    made = "assetMaterializations(limit: 1) { timestamp }"
    before = ui.assets("watched", made)
    project.write_pairs(random_pairs()[:35])
    refused = wait_for(lambda: [run for run, end in ui.runs("watched").items() if end == "FAILURE"])
    ((step, message),) = ui.failures(refused[0]).items()
    assert step == "watched__raw_interactions"
    assert "has 35 rows, down from" in message
    after = ui.assets("watched", made)
    assert all(after[name] == before[name] for name in ("dataset_stats", "accuracy", "verdict"))
    project.configure(refresh={"watch": False})
    wait_for(lambda: ui.automation()["watch_watched"]["status"] == "STOPPED")
    wait_for(lambda: "has 35 rows, down from" in (ui.check("watched")[1] or ""))
    assert ui.http.get(ui.address).url.endswith("/assets/watched/results?view=checks")


def test_a_typo_is_red_until_it_is_mended(ui, studies):
    project = studies["mistyped"]
    project.file.write_text(project.file.read_text() + "[oops")
    assert "is not valid TOML" in next(iter(ui.materialise("mistyped").values()))
    wait_for(lambda: ui.check("mistyped")[0] == "FAILED")
    assert "is not valid TOML" in ui.check("mistyped")[1]
    tick = wait_for(lambda: ui.automation()["watch_mistyped"]["ticks"][0])
    assert tick["status"] == "FAILURE"

    project.configure().run()  # the failed refresh counts until there are newer results
    wait_for(lambda: ui.check("mistyped")[0] == "SUCCEEDED")
    assert "cannot be loaded" not in ui.assets("mistyped", "description")["results"]["description"]


def test_a_schedule_follows_the_file_and_skips_when_nothing_has_changed(ui, studies):
    project = studies["timed"]
    for cron in ("0 3 29 2 *", "0 4 29 2 *"):
        project.configure(refresh={"schedule": cron})
        wait_for(lambda cron=cron: ui.automation()["schedule_timed"]["cronSchedule"] == cron)
    assert ui.automation()["schedule_timed"]["status"] == "RUNNING"
    assert ui.tick("schedule_timed")["runRequests"]
    project.run()
    assert ui.tick("schedule_timed") == {"skipReason": "Nothing has changed.", "runRequests": []}
    project.configure(refresh={"schedule": None})
    wait_for(lambda: "schedule_timed" not in ui.automation())


def test_a_preset_whose_download_fails_at_first_is_tried_again(ui, studies):
    project = studies["fetched"]
    with Server() as server:
        checksums = serve_files(server, {"ml-latest-small.zip": zipped(movielens_csv())})
        route = "/ml-latest-small.zip"
        server.routes[route] = [Reply(status=500), server.routes[route]]
        project.settings = tomllib.loads(PRESETS["movielens-small"].read_text())
        project.configure(
            name="fetched",
            interactions={"base_url": server.url, "checksums": checksums},
            network={"delay": 0, "retries": 0},
            refresh={"quiet_seconds": 1},
        )
        wait_for(lambda: "SUCCESS" in ui.runs("fetched").values())
    assert list(ui.runs("fetched").values()) == ["FAILURE", "SUCCESS"]
    assert project.rows("from accuracy where map > 0")


def test_runs_that_a_hangup_or_ctrl_c_ends_are_failed_and_then_made_good(project):
    (project.folder / "model.py").write_text(STALLING)
    mine = {"algorithm": "model.py:Model", "family": "collaborative"}
    project.configure(recommenders={"mine": mine}, refresh={"quiet_seconds": 1})
    flag = project.folder / "model.stall"
    for ending in (signal.SIGHUP, signal.SIGINT):
        flag.touch()
        with Served(project.home, project.file) as ui:
            wait_for(lambda: not flag.exists())
            family = psutil.Process(ui.process.pid).children(recursive=True)
            os.killpg(ui.process.pid, ending)
            output, _ = ui.process.communicate(timeout=PATIENCE)
            wait_for(lambda family=family: not any(map(is_alive, family)))
            assert not started_in(project.home / ".dagster")  # nor one started while it stopped
    assert output.splitlines()[1:] == ["The UI has stopped."]
    with Served(project.home, project.file) as ui:
        wait_for(lambda: "SUCCESS" in ui.runs("study").values())
        assert list(ui.runs("study").values()) == ["FAILURE", "FAILURE", "SUCCESS"]
    assert ("mine",) in project.rows("select recommender from accuracy")


def started_in(folder):
    return [
        process for process in psutil.process_iter(["cwd"]) if process.info["cwd"] == str(folder)
    ]


def is_alive(process):
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
