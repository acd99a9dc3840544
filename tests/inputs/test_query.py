"""`query` over files."""

import json

import pytest
from xlsxwriter import Workbook

from pipelines.export.protected import Protected
from pipelines.sources.files import InteractionsFile, ItemsFile
from pipelines.study.locate import locate
from pipelines.warehouse.database import Database
from recsys.errors import Problem
from tests.inputs.reading import rows_of, written


@pytest.fixture
def shop(tmp_path):
    orders = "Orders, March\n\norder_id;customer;day\n1;007;14/03/2024\n2; 7;02/04/2024\n"
    written(tmp_path / "orders.csv", orders)
    lines = "order_id,sku,quantity,price\n1,0042,2,4.50\n1,2.10,10,1.25\n2,2.1,9,3.00\n"
    written(tmp_path / "lines.csv", lines)
    return tmp_path


def source(folder, query, kind=InteractionsFile, **keys):
    return kind.model_validate({"query": query, **keys}, context={"folder": folder})


def read(folder, query, columns="user_id, item_id", **keys):
    return sorted(rows_of(source(folder, query, **keys), columns))


@pytest.mark.parametrize(
    "files",
    [
        "'orders.csv' join 'lines.csv' using (order_id)",
        "'orders.csv' join \"lin*.csv\" l on orders.order_id = l.order_id",
        "orders.csv join (with all_lines as (from lines.csv) from all_lines) using (order_id)",
        "read_csv('orders.csv', delim = ';') o join read_csv(['lines.csv'], all_varchar := true) "
        "using (order_id); -- the end",
    ],
)
def test_orders_join_their_lines_and_ids_keep_their_spelling(shop, files):
    query = f"select customer as user_id, sku as item_id from {files}"
    assert read(shop, query) == [("007", "0042"), ("007", "2.10"), ("7", "2.1")]
    assert sorted(source(shop, query).inputs()) == [shop / "lines.csv", shop / "orders.csv"]


@pytest.mark.parametrize(
    ("rest", "items"),
    [
        ("where quantity > 2", ["2.1", "2.10"]),
        ("where quantity * price > 10 and order_id < 2", ["2.10"]),
        ("order by quantity desc limit 1", ["2.10"]),
        ("order by amount limit 1", ["0042"]),
        ("order by sku", ["0042", "2.1", "2.10"]),
        ("where day >= '2024-04-01'", ["2.1"]),
        ("where month(day::date) = 3", ["0042", "2.10"]),
        ("qualify row_number() over (order by day desc) = 1", ["2.1"]),
        ("where quantity like '1%' and quantity::int > 1", ["2.10"]),
        ("where customer::int = 7 and customer != '7'", ["0042", "2.10"]),
    ],
)
def test_a_column_is_read_as_what_it_is_used_as(shop, rest, items):
    joined = "'orders.csv' join 'lines.csv' using (order_id)"
    query = f"select customer as user_id, sku as item_id, quantity as amount from {joined} {rest}"
    assert [item for (item,) in read(shop, query, "item_id")] == items


def test_numbers_are_read_and_doubted_as_in_a_file(tmp_path):
    written(tmp_path / "a.csv", "user_id;item_id;price;stars\na;b;1.234;4,5\n")
    keys = {"columns": "value, rating", "value": "paid", "rating": "stars"}
    for paid in ("price", "price / 8"):
        with pytest.raises(Problem, match="Set decimal"):
            read(tmp_path, f"select *, {paid} as paid from 'a.csv'", **keys)
    query = "select *, price / 8 as paid from 'a.csv'"
    assert read(tmp_path, query, decimal=",", **keys) == [(154.25, 4.5)]


def test_a_variant_is_filled_from_its_product(tmp_path):
    written(tmp_path / "products.csv", "Handle,Title,Variant SKU\nmug,Mug,01\nmug,,02\ncap,Cap,3\n")
    query = """
        select "Variant SKU" as item_id, max(Title) over (partition by Handle) as title
        from 'products.csv'
    """
    found = read(tmp_path, query, "*", kind=ItemsFile, attributes=["title"])
    assert found == [("01", "Mug"), ("02", "Mug"), ("3", "Cap")]


def test_lost_zeros_are_mended_and_lines_are_unnested(tmp_path):
    order = {"user": {"id": 7}, "lines": [{"isbn": 123}, {"isbn": 4567}]}
    written(tmp_path / "orders.jsonl", json.dumps(order))
    query = """
        select "user.id" as user_id, lpad(unnest(lines) ->> 'isbn', 5, '0') as item_id
        from 'orders.jsonl'
    """
    assert read(tmp_path, query) == [("7", "00123"), ("7", "04567")]


def test_a_file_with_no_header_keeps_long_ids_and_sorts_within_an_aggregate(tmp_path):
    long = "1" * 30
    written(tmp_path / "a.csv", f"{long},b,10\n{long},a,9\n")
    query = """
        select who::hugeint as user_id, string_agg(what, '' order by step) as item_id
        from read_csv('a.csv', header = false, names = ['who', 'what', 'step']) group by all
    """
    assert read(tmp_path, query) == [(long, "ab")]


def test_parquet_keeps_its_types(tmp_path):
    with Database() as db:
        rows = "select 17850.0::double as user_id, 'a' as item_id, date '2024-03-04' as day"
        db.run(f"copy ({rows}) to '{tmp_path}/a.parquet'")
    query = "from read_parquet('*.parquet') where year(day) = 2024"
    assert read(tmp_path, query) == [("17850", "a")]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("copy (select 1) to 'out.csv'", "must be one SELECT"),
        ("select 1; select 2", "must be one SELECT"),
        ("selec 1 from", "syntax error"),
        ("from orders", "is not a file.*set database"),
        ("from read_text('orders.csv')", r"read_text\(\) cannot be used"),
        ("from read_csv('orders' || '.csv')", "names in quotes"),
        ("from read_csv('orders.csv', ignore_errors = true)", 'unknown key "ignore_errors"'),
        ("from read_csv('orders.csv', columns = {'a': 'int'})", "cannot take that columns"),
        ("from 'absent.csv'", "absent.csv is not a file"),
        ("select custmer from 'orders.csv'", 'query cannot be run.*custmer.*"customer"'),
        ("from 'orders.csv' a, 'lines.csv' b", 'several columns named "order_id"'),
        ("from 'orders.csv'", 'interactions.query has no column "user_id"'),
        ("select customer + 1 from 'orders.csv'", "convert it, as in price::double"),
        ("from 'lines.csv' where sku > '2024-01-01'", r"lines.csv, lines? 2.* is not a date"),
    ],
)
def test_a_mistaken_query_is_explained(shop, query, message):
    with pytest.raises((Problem, ValueError), match=message):
        read(shop, query)


def test_a_bad_row_is_named_by_its_file_and_line(shop):
    written(shop / "lines.csv", "user_id,item_id\na,b\nc,d\ne,f,g\n")
    with pytest.raises(Problem, match=r"lines\.csv, line 4"):
        read(shop, "from 'lines.csv'")


def test_a_bad_number_is_named_by_its_file_and_line(shop):
    written(shop / "a.csv", "user_id,item_id,quantity\na,b,1\nc,d,#REF!\n")
    with pytest.raises(Problem, match=r'a\.csv, line 3: column "quantity" has "#REF!"'):
        read(shop, "from 'a.csv' where quantity > 0")
    assert read(shop, "from 'a.csv' where try_cast(quantity as int) > 0") == [("a", "b")]


def test_half_of_an_export_points_to_a_query(shop):
    with pytest.raises(Problem, match=r'no column "sku".* join the two with interactions\.query'):
        rows_of(InteractionsFile(path=shop / "orders.csv", user="customer", item="sku"))


def test_two_sheets_are_joined(tmp_path):
    with Workbook(tmp_path / "shop.xlsx") as book:
        for name, column, value in [("A", "user_id", "07"), ("B", "item_id", 5)]:
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["n", column])
            sheet.write_row(1, 0, [1, value])
    sheets = (f"read_xlsx('shop.xlsx', sheet = '{name}')" for name in "AB")
    assert read(tmp_path, f"from {' join '.join(sheets)} using (n)") == [("07", "5")]


def test_a_query_on_the_clock_or_on_chance_is_read_every_time(shop):
    assert source(shop, "from 'lines.csv'").is_repeatable
    for rest in ("where current_date > date '2020-01-01'", "using sample 2"):
        assert not source(shop, f"from 'lines.csv' {rest}").is_repeatable


def test_its_files_decide_whether_a_study_is_current(project):
    project.configure(interactions={"path": None, "query": "from 'pairs.csv'"}).run()
    assert json.loads(project.rows("select settings from about")[0][0])["interactions"]["query"]
    assert (str(project.folder / "pairs.csv"),) in project.rows("select path from inputs")
    with project.start() as run:
        assert run.current()
    with (project.folder / "pairs.csv").open("a") as file:
        file.write("newcomer,i1\n")
    with project.start() as run:
        assert not run.current()


def test_no_export_lands_among_its_files(project):
    query = "-- this year's\nfrom pairs.csv union all from 'more/part-?.csv'"
    project.configure(interactions={"path": None, "query": query})
    protected = Protected(locate(project.file), project.home)
    for name in ("pairs.csv", "more/part-1.csv"):
        with pytest.raises(Problem, match="own files"):
            protected.require_free(project.folder / name)
    protected.require_free(project.folder / "lists.csv")
