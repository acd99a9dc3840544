"""A home mends itself where it can, and otherwise names the file."""

import gc
import ntpath
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import polars as pl
import pytest

from pipelines.api import run_study
from pipelines.study.locate import locate
from pipelines.warehouse.database import Database
from pipelines.warehouse.folder import StudyFolder
from pipelines.warehouse.history import write_history
from recsys.errors import Problem
from tests.helpers import RECSYS, ROOT, Project, cli, needs_links, needs_posix, random_pairs

RELEASE = "74d2008"
FILES = ("history.parquet", "results.duckdb")


@pytest.fixture(scope="module")
def twice_published(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("home"))
    project.run()
    project.configure(analysis={"show_user_ids": True}).run()
    return project


@pytest.fixture
def study(twice_published):
    """The project, with its home put back as it was after each test."""
    spare = twice_published.folder / "spare"
    shutil.copytree(twice_published.home, spare, symlinks=True)
    yield twice_published
    shutil.rmtree(twice_published.home)
    spare.rename(twice_published.home)


def spoil(study, *names, content=b""):
    for name in names:
        file = study.results.parent / name
        file.chmod(0o644)
        file.unlink()
        if content is not None:
            file.write_bytes(content)


def scribble(file):
    """Overwrite a file's second half, so that its size and its headers are as they were."""
    file.chmod(0o644)
    with file.open("rb+") as opened:
        opened.seek(file.stat().st_size // 2)
        opened.write(b"\xff" * (file.stat().st_size // 2))


def in_history(study):
    return [
        number for (number,) in study.rows("select distinct publication from history order by 1")
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [("manifest.json", b"[]"), ("report.html", None), ("results.duckdb", b""), (FILES[0], b"")],
)
def test_a_damaged_publication_is_followed_by_a_whole_one(study, name, content):
    spoil(study, f"published/000002/{name}", content=content)
    assert study.run() == set()
    assert in_history(study) == [1, 2, 3]
    assert study.rows("from warnings where name = 'history_is_whole'") == []


def test_a_damaged_owner_is_written_again(study):
    spoil(study, "owner.json")
    assert study.cli("sql", "from about").exit_code == 0
    assert "Nothing has changed" in study.cli("run").stderr
    assert "study.toml" in (study.results.parent / "owner.json").read_text()


@pytest.mark.parametrize("command", [["sql", "from recommendations"], ["export", "lists"]])
def test_a_reader_is_told_which_file_is_damaged(study, command):
    scribble(study.database)
    assert f"{study.database.resolve()} is missing or damaged" in study.cli(*command).stderr


def test_history_that_cannot_be_recovered_is_never_dropped_in_silence(study):
    spoil(study, *(f"published/000002/{name}" for name in FILES))
    study.run()
    assert in_history(study) == [1, 3]
    assert "history lacks what followed publication 1" in run_study(study.file, study.home).headline
    spoil(study, *(f"published/00000{number}/{name}" for number in (1, 3) for name in FILES))
    with pytest.raises(Problem, match=r"000003/history\.parquet"):
        study.run()


@pytest.mark.slow
def test_a_private_database_that_turns_out_to_be_damaged_is_made_again_at_once(study):
    (database,) = (study.results.parent / "build").glob("*.duckdb")
    scribble(database)
    spoil(study, "published/000002/report.html")
    assert study.cli("run").exit_code == 0
    assert in_history(study) == [1, 2, 3]


def test_history_takes_new_columns_and_keeps_old_ones(tmp_path):
    with Database() as db:
        db.run("create table about as select 2 as publication, null::timestamp as published_at")
        db.run("create table headline as select 'cf' as recommender, 10 as k, 0.5::double as new")
        earlier = pl.DataFrame({"publication": 1, "recommender": "cf", "k": 10, "old": 0.25})
        write_history(db, earlier, {"new": "A new figure."}, tmp_path)
    kept = pl.read_parquet(tmp_path / "history.parquet").select("publication", "old", "new")
    assert kept.rows() == [(1, 0.25, None), (2, None, 0.5)]


@needs_posix
def test_any_folder_can_be_the_home(project):
    project.home = project.folder / "which one?" / "it's [a] *" / "k=7"
    project.results = project.home / "study" / "results.duckdb"
    project.run()
    assert "lists_cf" not in project.configure(analysis={"show_user_ids": True}).run()
    assert project.rows("select distinct publication, k from history order by all") == [
        (number, k) for number in (1, 2) for k in (3, 10)
    ]


@needs_posix
@pytest.mark.parametrize("arguments", [["~no-such-user/a.toml"], ["--home", "~no-such-user/a"]])
def test_an_unknown_users_folder_is_named(arguments):
    assert "~no-such-user/a" in cli("run", *arguments).stderr


@needs_links
def test_without_links_a_run_prints_the_publications_own_path(study, monkeypatch):
    assert study.cli("run").stdout.endswith(f"Results: {study.results}\n")
    monkeypatch.setattr(Path, "symlink_to", Mock(side_effect=OSError("a privilege is not held")))
    own = study.results.parent / "published" / "000002" / "results.duckdb"
    assert study.cli("run").stdout.endswith(f"Results: {own}\n")
    assert not study.results.is_symlink()  # it could not follow later publications


def test_pruning_works_where_read_only_files_cannot_be_deleted(published, monkeypatch):
    unlink = os.unlink

    def as_on_windows(path, *, dir_fd=None):
        if not os.stat(path, dir_fd=dir_fd, follow_symlinks=False).st_mode & 0o200:
            raise PermissionError(path)
        unlink(path, dir_fd=dir_fd)

    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", as_on_windows)
        published.configure(refresh={"keep": 1}, analysis={"show_user_ids": True}).run()
    assert [file.parent.name for file in published.home.rglob("manifest.json")] == ["000002"]


def test_a_study_and_its_home_can_be_on_two_drives(study, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", lambda path, _: ntpath.relpath(f"C:{path}", "D:/"))
        folder = StudyFolder(study.home, locate(study.file))
    folder.require_owner()
    assert folder.newest().number == 2


def test_results_keep_answering_until_they_are_let_go(project):
    project.configure(refresh={"keep": 1}).run()
    first = run_study(project.file, project.home)
    project.configure(analysis={"show_user_ids": True}).run()
    assert first.sql("select publication from about").item() == 1
    report = first.report
    assert report.exists()
    del first
    gc.collect()
    project.run()
    assert not report.exists()


@pytest.mark.slow
def test_a_run_under_an_event_loop_as_in_jupyter_warns_of_nothing(project):
    code = (
        "import asyncio, sys; from pipelines.api import run_study\n"
        "async def cell(): print(run_study(*sys.argv[1:]).sql('from about').height)\n"
        "asyncio.run(cell())"
    )
    command = [sys.executable, "-c", code, project.file, project.home]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("1\n", "")


@pytest.fixture
def release(tmp_path):
    """A folder with the first release's code."""
    archive = tmp_path / "release.tar"
    command = ["git", "archive", RELEASE, "-o", archive]
    if not shutil.which("git") or subprocess.run(command, cwd=ROOT, check=False).returncode:
        pytest.skip(f"git does not have commit {RELEASE}")
    shutil.unpack_archive(archive, tmp_path / "release")
    return tmp_path / "release"


@pytest.mark.slow
def test_a_home_of_the_first_release_opens_exports_and_refreshes(project, release):
    for seed in (0, 1):
        project.write_pairs(random_pairs(seed))
        command = [*RECSYS, "run", project.file, "--home", project.home]
        subprocess.run(command, cwd=release, env=os.environ | {"PYTHONPATH": "."}, check=True)
    assert '"sizes": {"raw_' in project.results.resolve().with_name("manifest.json").read_text()
    columns = ", ".join(f'"{name}"' for name, *_ in project.rows("describe history"))
    history = f"select {columns} from history where publication <= 2 order by all"
    before = project.rows(history)

    assert "sup" in project.cli("sql", "from leaderboard").stdout
    out = project.folder / "out"
    for what, name in {"tables": "", "figures": "", "lists": "lists.csv", "splits": ""}.items():
        assert project.cli("export", what, "-o", out / name).exit_code == 0
    expected = {"leaderboard.tex", "leaderboard.svg", "trend.svg", "lists.csv", "fold-0"}
    assert expected <= {file.name for file in out.iterdir()}

    project.write_pairs(random_pairs(1)[:100])
    assert "down from" in project.cli("run").stderr
    project.write_pairs(random_pairs(2))
    assert project.cli("run").exit_code == 0
    assert in_history(project) == [1, 2, 3]
    assert project.rows(history) == before
