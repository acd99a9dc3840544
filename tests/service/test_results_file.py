"""The published file, as analysts meet it."""

import json
import re
import shutil
from hashlib import sha256

import duckdb
import polars as pl
import pytest

from pipelines.warehouse.database import Database
from tests.helpers import ROOT

QUERIES = re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "queries.md").read_text(), re.DOTALL)


@pytest.fixture
def db(demo):
    with Database(demo[0] / "demo" / "results.duckdb", read_only=True) as opened:
        yield opened


def test_every_relation_and_column_has_a_comment(db):
    for catalogue in ("duckdb_views()", "duckdb_columns()", "duckdb_tables()"):
        comments = db.values(f"select comment from {catalogue} where not internal")
        assert len(comments) > 10
        assert all(comments)


@pytest.mark.parametrize("query", QUERIES)
def test_each_documented_query_answers(db, demo, query, monkeypatch, tmp_path):
    (tmp_path / "recsys-results" / "other").mkdir(parents=True)
    shutil.copy(demo[0] / "demo" / "results.duckdb", tmp_path / "recsys-results" / "other")
    monkeypatch.chdir(tmp_path)
    assert db.rows(query)


def test_a_copy_stands_alone_under_any_name(db, demo, tmp_path):
    shutil.copy(demo[0] / "demo" / "results.duckdb", tmp_path / "mailed.duckdb")
    with duckdb.connect() as other:
        other.execute(f"attach '{tmp_path / 'mailed.duckdb'}' as theirs (read_only)")
        for (view,) in db.rows("select view_name from duckdb_views() where not internal"):
            found = pl.DataFrame(other.sql(f"from theirs.{view}"))
            assert found.height == db.value(f"select count(*) from {view}")


def test_the_file_says_what_made_it(published):
    version, settings = published.rows("select format_version, settings from about")[0]
    sup = json.loads(settings)["recommenders"]["sup"]["recommender"]["algorithm"]
    assert (version, sup["neighbours"]) == (3, 50)
    pairs = published.folder / "pairs.csv"
    hashes = published.rows("select path, sha256 from inputs")
    assert (str(pairs), sha256(pairs.read_bytes()).hexdigest()) in hashes
    assert ("duckdb", duckdb.__version__) in published.rows("from packages")


def test_no_view_calls_if_which_clients_before_duckdb_2_cannot_read_back(db):
    views = db.rows("select view_name, sql from duckdb_views() where not internal")
    assert [name for name, sql in views if re.search(r'\b"?if"?\(', sql, re.IGNORECASE)] == []
