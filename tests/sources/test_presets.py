"""Each preset and example, from an empty home to a report, against local servers."""

import bz2
import tomllib
from io import StringIO

import pytest
from rich.console import Console
from rich.progress import Progress

from pipelines.cli.progress import TerminalProgress
from pipelines.study.locate import PRESETS, locate
from pipelines.study.study import Study
from tests.helpers import ROOT, cli
from tests.sources import formats
from tests.sources.formats import serve_files, zipped
from tests.sources.server import Reply, Server

FILM = {"title", "genres", "stars", "writers", "directors", "release", "synopsis", "keywords"}
ARTICLE = {"title", "abstract", "authors", "publication", "publisher", "source", "tags", "year"}
ATTRIBUTES = {
    "movielens-small": {"title", "genres"},
    "movielens-1m": FILM,
    "citeulike-a": {"title", "abstract", "tags"},
    "citeulike-t": {"text", "tags"},
    "movielens-imdb-pages": FILM | {"review"},
    "citeulike-dump-pages": ARTICLE,
}


def point_at_stand_ins(settings, server, wikimedia):
    later = zipped(formats.movielens_csv())
    zips = {"ml-1m.zip": zipped(formats.movielens_dat()), "ml-25m.zip": later}
    files = {
        "movielens": zips | {"ml-latest-small.zip": later},
        "citeulike-a": formats.citeulike_a(),
        "citeulike-t": formats.citeulike_t(),
    }.get(settings["interactions"]["source"])
    if files:
        settings["interactions"] |= {
            "base_url": server.url,
            "checksums": serve_files(server, files),
        }
    serve_files(server, formats.imdb_dumps())
    formats.serve_titles(server)
    formats.serve_archive(server)
    formats.serve_wikimedia(wikimedia)
    throttled = Reply(status=429, headers={"Retry-After": 1000})
    wikimedia.routes["/sparql"] = [throttled, formats.rationed(formats.wikidata)]
    for entry in settings.get("content", []):
        entry["base_url"] = server.url
        if entry["source"] == "wikipedia":
            entry |= {"base_url": wikimedia.url, "wikidata_url": wikimedia.url}


@pytest.mark.slow
@pytest.mark.parametrize("name", ATTRIBUTES)
def test_from_an_empty_home_to_a_report(project, server, name):
    file = PRESETS.get(name, ROOT / "examples" / f"{name}.toml")
    project.settings = tomllib.loads(file.read_text())
    formats.write(project.folder, {"current.bz2": bz2.compress(formats.who_posted_what().encode())})
    with Server() as wikimedia:
        point_at_stand_ins(project.settings, server, wikimedia)
        project.configure(name="study", network={"delay": 0, "contact": "me@example.org"})
        result = project.cli("run")
    assert result.exit_code == 0, result.output
    assert result.stderr.count("This study fetches") == 1
    assert ("waiting 0:16:39" in result.stderr) == (name == "movielens-1m")
    filled = dict(project.rows("select attribute, fill_rate from fill_rates"))
    assert set(filled) == ATTRIBUTES[name]
    assert min(filled.values()) > 0.5
    measured = {row[0] for row in project.rows("select recommender from accuracy where map > 0")}
    assert {"cf", "sup", "upa"} <= measured
    report = (project.home / "study" / "report.html").read_text()
    assert ("cannot be removed" in report) == (name in ("citeulike-a", "citeulike-t"))
    assert "me@example.org" not in report + str(project.rows("from about"))


def test_the_list_of_presets_gives_sizes_and_terms():
    listed = cli("preset").stdout
    assert all(f"{name}: " in listed for name in PRESETS)
    assert all(words in listed for words in ["about 250 MB", "non-commercial", "CC BY-SA"])


def test_a_preset_is_written_out_under_its_files_name_and_overwrites_nothing(tmp_path):
    file = tmp_path / "mine.toml"
    assert cli("preset", "movielens-1m", "-o", file).exit_code == 0
    preset = Study.read(locate("movielens-1m"))
    assert Study.read(locate(file)).model_dump() == preset.model_dump() | {"name": "mine"}
    assert "exists already" in cli("preset", "demo", "-o", file).stderr


@pytest.mark.parametrize("terminal", [False, True])
def test_a_long_task_shows_an_estimate(terminal):
    log, clock = StringIO(), iter([0, 10, 40, 50])
    bar = Progress(console=Console(file=log), disable=not terminal)
    progress = TerminalProgress(bar, "study", lambda: next(clock))
    for done in (0, 10, 40, 50):
        progress.advance("fetching", done, 100)
    assert log.getvalue() == ("" if terminal else "fetching: 40 of 100, about 0:01:00 left\n")
    assert bar.tasks[-1].description == "fetching: 50 of 100, about 0:00:50 left"
