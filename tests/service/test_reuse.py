"""A result is reused only when everything that made it is known to be the same."""

import shutil
from dataclasses import replace
from importlib.metadata import version

import duckdb
import pytest

from pipelines.steps import plan
from pipelines.study.locate import locate
from pipelines.study.study import Study
from pipelines.warehouse import fingerprint, imports, libraries
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import Database
from pipelines.warehouse.imports import closure
from pipelines.warehouse.inputs import Inputs
from pipelines.warehouse.rows import rows_digest
from pipelines.warehouse.step import Plan, Step
from pipelines.watcher import Watcher
from tests.helpers import ROOT, random_pairs


@pytest.fixture
def db():
    with Database() as opened:
        yield opened


def digest_of(db, rows):
    db.run(f"create or replace table t as from (values {rows}) as t(a, b)")
    return rows_digest(db, "t")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("(['a'], []::text[])", "([]::text[], ['a'])"),
        ("(['a', 'b'], ['c'])", "(['a'], ['b', 'c'])"),
        ("([[1], []], 0)", "([[], [1]], 0)"),
        ("(null::text[], 0)", "([]::text[], 0)"),
        ("([null::text], 0)", "(['null'], 0)"),
        ("(null::text, '')", "('', null::text)"),
        ("(null::int, 0)", "(0, null::int)"),
        ("(1, 2)", "(2, 1)"),
        ("(1, 2), (3, 4)", "(1, 4), (3, 2)"),
        ("(1, 1), (1, 1), (2, 2)", "(1, 1), (2, 2), (2, 2)"),
        ("('ab', 'c')", "('a', 'bc')"),
        ("(1::hugeint, 0)", "(1::hugeint << 64, 0)"),
    ],
)
def test_different_tables_have_different_digests(db, one, other):
    assert digest_of(db, one) != digest_of(db, other)


def test_texts_that_differ_only_in_every_eighth_byte_have_different_digests(db):
    rows = [f"('chapter{a}, verse{b}', 0)" for a in "0123456789" for b in "0123456789"]
    assert len({digest_of(db, row) for row in rows}) == len(rows)


def test_the_order_of_rows_is_no_part_of_a_digest(db):
    assert digest_of(db, "(1, ['a']), (2, [])") == digest_of(db, "(2, []), (1, ['a'])")


@pytest.fixture
def upgrade(tmp_path, monkeypatch):
    """Install a later release of a library, as far as its metadata tells."""

    def forget():
        libraries._version.cache_clear()
        fingerprint.modules_fingerprint.cache_clear()

    def install(name):
        release = tmp_path / "site" / f"{name}-999.dist-info"
        release.mkdir(parents=True)
        (release / "METADATA").write_text(f"Name: {name}\nVersion: 999\n")
        monkeypatch.syspath_prepend(release.parent)
        assert version(name) == "999"
        forget()

    yield install
    forget()


def reach(project):
    """Return, for each step, all the modules and libraries that it depends on."""
    steps = plan(Study.read(locate(project.file))).steps
    return {
        name: {*closure(step.modules).own, *fingerprint.libraries_of(step.modules)}
        for name, step in steps.items()
    }


def test_a_step_depends_on_the_code_and_libraries_that_it_uses(project):
    used = reach(
        project.configure(
            content=[{"source": "imdb-pages"}],
            items=None,
            interactions={"source": "movielens", "path": None},
        )
    )
    assert {"pipelines.sources.imdb.title_page", "beautifulsoup4", "lxml"} <= used["raw_content_1"]
    assert "pipelines.sources.movielens" in used["raw_interactions"]
    assert [name for name in used if "lxml" in used[name]] == ["raw_content_1"]
    for unused in ("pipelines.report.page", "matplotlib", "dagster", "recsys.algorithms.ease"):
        assert not any(unused in names for names in used.values())


def test_a_name_taken_from_a_registry_leads_to_its_own_module_alone():
    assert imports._defining("recsys.algorithms", "Ease") == "recsys.algorithms.ease"
    assert closure(["recsys.algorithms"]).own == {}


def test_a_new_release_of_a_readers_library_reads_again(published, upgrade):
    upgrade("fastexcel")
    rebuilt = published.run()
    assert {"raw_interactions", "raw_items"} <= rebuilt
    assert "feedback" not in rebuilt
    assert ("fastexcel", "999") in published.rows("from packages")


@pytest.mark.slow
def test_an_edit_to_the_style_sheet_redoes_only_the_report(project, tmp_path):
    project.run()
    for folder in ("recsys", "pipelines", "sql"):
        shutil.copytree(ROOT / folder, tmp_path / "code" / folder)
    with (tmp_path / "code" / "pipelines" / "report" / "templates" / "page.css").open("a") as file:
        file.write("/* edited */\n")
    project.built("lists_cf", "comment on table lists_cf is 'untouched'")
    project.process(cwd=tmp_path / "code").communicate()
    assert "/* edited */" in project.results.with_name("report.html").read_text()
    comments = project.built("lists_cf", "select comment from duckdb_tables()")
    assert ("untouched",) in comments


def made(db, tmp_path, *steps):
    """Bring steps up to date, as a new run would, and return those that were made anew."""
    build = Build(db, Plan({s.name: s for s in steps}, ()), Inputs(), tmp_path, Watcher())
    return [step.name for step in steps if not build.ensure(step.name).reused]


def table(name, query, note=lambda build: None, **keys):
    def make(build):
        note(build)
        build.db.run(f"create table {name} as {query}")

    return Step(name, "test", "", query, make, **keys)


def test_a_step_is_made_again_when_a_module_that_it_uses_changes(db, tmp_path, monkeypatch):
    steps = [
        table(name, "select 1", uses=(f"recsys.algorithms.{name}",)) for name in ("ease", "sup")
    ]
    made(db, tmp_path, *steps)
    edited = tmp_path / "ease.py"
    edited.write_text("# edited")
    monkeypatch.setitem(imports.own_modules(), "recsys.algorithms.ease", edited)
    fingerprint.modules_fingerprint.cache_clear()
    assert made(db, tmp_path, *steps) == ["ease"]
    fingerprint.modules_fingerprint.cache_clear()


def test_a_noted_file_counts_with_the_libraries_that_it_imports(db, tmp_path, upgrade):
    helper = tmp_path / "helper.py"
    helper.write_text("import tomlkit")
    step = table("t", "select 1", lambda build: build.note_read([helper]))
    made(db, tmp_path, step)
    assert made(db, tmp_path, step) == []
    for change in (lambda: upgrade("tomlkit"), lambda: helper.write_text("x = 1"), helper.unlink):
        change()
        assert made(db, tmp_path, step) == ["t"]
        assert made(db, tmp_path, step) == []


def test_a_noted_file_counts_for_the_publication_and_is_safe_from_exports(project, monkeypatch):
    weights = project.folder / "weights.csv"
    weights.write_text("1")
    step = table("t", "select 1", lambda build: build.note_read([weights]), published=False)

    def plan_with_step(study):
        return replace(plan(study), steps={**plan(study).steps, "t": step})

    monkeypatch.setattr("pipelines.run.plan", plan_with_step)
    project.run()
    assert "study's own files" in project.cli("export", "accuracy", "-o", weights).stderr
    weights.write_text("2")
    assert project.run() == {"t"}
    assert project.rows("select publication from about") == [(2,)]


@pytest.mark.slow
def test_a_view_over_other_files_is_read_each_time_and_published_if_its_rows_moved(project):
    def change_database(sql):
        with duckdb.connect(project.folder / "shop.duckdb") as shop:
            shop.execute(sql)

    change_database(f"create view orders as from '{project.folder / 'pairs.csv'}'")
    project.configure(interactions={"path": "shop.duckdb", "table": "orders"}).run()
    change_database("create table unrelated as select 1")
    assert "Nothing has changed" in project.cli("run").stderr
    project.write_pairs([*random_pairs(), ("newcomer", "i1")])
    assert "lists_cf" in project.run()
    assert project.rows("select publication from about") == [(2,)]
    assert ("newcomer", "i1") in project.rows("from interactions")


@pytest.mark.slow
def test_force_makes_everything_anew_and_keeps_history(published):
    published.built("lists_cf", "delete from lists_cf")
    before = published.rows("from recommendations order by all")
    assert published.cli("run", "--force").exit_code == 0
    assert published.rows("from recommendations order by all") == before
    assert published.rows("select distinct publication from history order by all") == [(1,), (2,)]
