"""`database`, against a real server."""

import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from pipelines.sources.files import InteractionsFile, ItemsFile
from pipelines.sources.queries.server import Snapshot
from recsys.errors import Problem
from tests.helpers import random_items, random_pairs
from tests.inputs.reading import rows_of
from tests.postgres import PASSWORD, USER

DATABASE = "SHOP_DATABASE"


def read(query, columns="user_id, item_id", **keys):
    return rows_of(InteractionsFile(query=query, database=DATABASE, **keys), columns)


@pytest.fixture
def shop(project, postgres):
    """The project's own rows, in the database."""
    postgres.run("create table orders (user_id text, item_id text)")
    postgres.run("create table books (item_id text, title text, tags text[])")
    postgres.insert("orders", random_pairs())
    books = (
        (book["item_id"], book["title"], list(map(str, book["tags"]))) for book in random_items()
    )
    postgres.insert("books", books)
    return project.configure(
        interactions={"path": None, "query": "select * from orders", "database": DATABASE},
        items={"path": None, "query": "table books", "database": DATABASE},
    )


def publication(project):
    return project.rows("select publication from about")[0][0]


def is_current(project):
    with project.start() as run:
        return run.current() is not None


def test_a_database_gives_the_results_of_the_same_rows_in_files(shop, postgres):
    result = shop.cli("run")
    assert result.exit_code == 0, result.output
    from_server = shop.rows("from accuracy order by all")
    written = b"".join(file.read_bytes() for file in shop.home.rglob("*") if file.is_file())
    for secret in (PASSWORD, USER, f":{postgres.port}/"):
        assert secret.encode() not in written + result.output.encode()
    shop.configure(
        interactions={"path": "pairs.csv", "query": None, "database": None},
        items={"path": "items.jsonl", "query": None, "database": None},
    ).run()
    assert from_server == shop.rows("from accuracy order by all")


def test_a_refresh_publishes_only_if_the_rows_changed(shop, postgres):
    shop.run()
    postgres.run("update orders set user_id = user_id where user_id < 'u2'")  # only their order
    assert is_current(shop)
    assert (shop.run(), publication(shop)) == (set(), 1)
    postgres.insert("orders", [("newcomer", "i1")])
    assert not is_current(shop)
    shop.run()
    assert publication(shop) == 2
    assert shop.rows("select count(*) from users where user_id = 'newcomer'") == [(1,)]
    postgres.run("update books set title = 'word1 word2' where item_id = 'i1'")
    assert not is_current(shop)


def test_all_of_a_runs_queries_see_one_snapshot(shop, postgres, monkeypatch):
    read_one = Snapshot.read

    def read_then_insert(*arguments):
        table = read_one(*arguments)
        postgres.run("insert into orders values ('u1', 'late'); insert into books values ('late')")
        return table

    monkeypatch.setattr(Snapshot, "read", read_then_insert)
    users = "select distinct user_id, 'all' as region from orders"
    shop.configure(users={"query": users, "database": DATABASE, "segments": ["region"]})
    with shop.start() as run:
        run.build.ensure("raw_users")  # Dagster may start with any
        postgres.insert("orders", [("u2", "late")])
        run.read_inputs()
        both = "select item_id from raw_items union all select item_id from raw_interactions"
        assert "late" not in run.build.db.values(both)
        wait_for(postgres, "count(*) = 0", "application_name = 'recsys'")  # none is held open


def wait_for(postgres, finding, among):
    for _ in range(600):
        if postgres.run(f"select {finding} from pg_stat_activity where {among}")[0][0]:
            return
        time.sleep(0.05)
    pytest.fail(f"never {finding} where {among}")


def test_a_server_that_dies_while_it_is_read_loses_nothing(shop, postgres):
    shop.run()
    before = shop.rows("from accuracy order by all")
    endless = (
        "select 'u' || generate_series(1, 100000), 'i1' union all select 'u', pg_sleep(60)::text"
    )
    shop.configure(interactions={"query": f"table orders union all {endless}"})

    def kill_when_rows_have_been_sent():
        wait_for(postgres, "count(*) = 1", "wait_event = 'PgSleep'")
        postgres.kill()

    with ThreadPoolExecutor() as pool:
        killing = pool.submit(kill_when_rows_have_been_sent)
        result = shop.cli("run")
        killing.result()
    assert result.exit_code == 1
    assert "was lost while reading interactions.query" in " ".join(result.output.split())
    assert (publication(shop), shop.rows("from accuracy order by all")) == (1, before)
    with pytest.raises(Problem, match="no server is listening"):
        shop.run()
    postgres.start()
    shop.configure(interactions={"query": "select * from orders"}).run()
    assert publication(shop) == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (PASSWORD, "hunter2", "refused the user name or the password"),
        (f":{PASSWORD}", "", "wants a password"),
        (PASSWORD, "hunter2%zz", "does not hold a PostgreSQL URL"),
        ("postgresql:", "mysql:", "does not hold a PostgreSQL URL"),
    ],
)
def test_a_bad_url_is_explained_but_not_shown(postgres, monkeypatch, old, new, message):
    monkeypatch.setenv(DATABASE, postgres.url.replace(old, new))
    with pytest.raises(Problem, match=message) as caught:
        read("select 1 as user_id, 2 as item_id")
    logged = "".join(traceback.format_exception(caught.value))
    assert not [part for part in (PASSWORD, "hunter2", USER, "127.0.0.1") if part in logged]


@pytest.mark.parametrize(
    "query",
    [
        "delete from orders returning *",
        "with gone as (delete from orders returning *) select * from gone",
        "select * from orders; commit; delete from orders",
        "select nextval('ids') as user_id, 1 as item_id",
    ],
)
def test_a_query_can_only_read(postgres, query):
    postgres.run("create table orders as select 1 as user_id, 2 as item_id; create sequence ids")
    with pytest.raises(Problem, match="must be one SELECT"):
        read(query)
    assert postgres.run("select count(*), nextval('ids') from orders") == [(1, 1)]


def test_values_arrive_as_they_are_stored(postgres):
    query = """
        select '007'::char(5) as user_id, 17850.00 as item_id, 1.234::float8 as stars,
            timestamptz '2024-03-04 10:00+05:30' as "Paid at", true as paid
        where 'a' like '%'; -- a note
    """
    found = read(
        query, "user_id, item_id, rating, time", rating="stars", time="paid_at", where="paid"
    )
    assert found == [("007", "17850", 1.234, datetime(2024, 3, 4, 4, 30))]
    query = r"""select 1 as item_id, E'a,"b"\r\nç\\' as title, array['x,y', 'z'] as tags"""
    source = ItemsFile(query=query, database=DATABASE, attributes=["title", "tags"])
    assert rows_of(source) == [("1", 'a,"b"\r\nç\\', ["x,y", "z"])]
    assert read("select 1 as user_id, 2 as item_id where false") == []


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("select * from ordrs", 'interactions.query cannot be run: .*"ordrs" does not exist'),
        ("select 1 as customer, 2 as item_id", 'has no column "user_id"; it has "customer"'),
        ("select 1 as user_id, 2 as user_id", 'several columns named "user_id"'),
        ("select repeat('a', 40000000) as user_id, 1 as item_id", "a row of over 16 MB"),
        ("select 1 / n as user_id, 1 as item_id from generate_series(-9, 0) n", "division by zero"),
    ],
)
def test_a_mistaken_query_is_explained(postgres, query, message):
    with pytest.raises(Problem, match=message):
        read(query)


def test_the_url_belongs_in_the_environment(project, monkeypatch):
    monkeypatch.delenv(DATABASE, raising=False)
    with pytest.raises(Problem, match=f"{DATABASE}, which database names, is not set"):
        read("table orders")
    url = f"postgresql://{USER}:{PASSWORD}@127.0.0.1/shop"
    for keys in ({"path": url}, {"path": None, "query": "table orders", "database": url}):
        with pytest.raises(Problem, match="database") as caught:
            project.configure(interactions=keys).run()
        assert PASSWORD not in "".join(traceback.format_exception(caught.value))
