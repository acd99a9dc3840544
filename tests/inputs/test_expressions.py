"""order, value, weight, target and items.where, and what makes a source repeatable."""

import pytest

from pipelines.sources.files import InteractionsFile
from pipelines.study.data import Data
from recsys.errors import Problem
from tests.helpers import needs_posix
from tests.inputs.reading import interactions, rows_of, written

ORDERS = """user_id;item_id;event;Quantity;Price;step;day;Text
u;a;purchase;2;1,5;1;2020-01-13;Mug
v;a;view;1;;2;2020-02-13;Mug
u;POST;purchase;0;4;;2999-01-13;Postage
v;POST;return;-1;4;3;2999-01-13;Postage
;b;note;many;see above;last;;Pot
"""


@pytest.fixture
def orders(tmp_path):
    return written(tmp_path / "orders.csv", ORDERS)


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("value", "Quantity * Price", [3, None, 0, -4, None]),
        ("value", "price", [1.5, None, 4, 4, None]),
        ("value", "if(event = 'purchase', Price, Quantity)", [1.5, 1, 4, -1, None]),
        ("weight", "case event when 'purchase' then 5 else 1 end", [5, 1, 5, 1, None]),
        ("weight", "greatest(Quantity, Price)", [2, 1, 4, 4, None]),
        ("weight", "pow(Quantity, 2)", [4, 1, 0, 1, None]),
        ("target", "event = 'purchase'", [True, False, True, False, False]),
        ("target", "Price > 2", [False, False, True, True, False]),
    ],
)
def test_an_expression_gives_its_column(orders, key, text, expected):
    assert [row[0] for row in interactions(orders, key, **{key: text})] == expected


def test_order_is_a_number(orders):
    assert interactions(orders, "ordinal", order="step") == [(1,), (2,), (None,), (3,), (None,)]
    assert InteractionsFile(path=orders, order="step").has_order


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("weight", "Quantity", "line 5: interactions.weight = 'Quantity' gives -1.0"),
        ("weight", "Price", "line 3: interactions.weight = 'Price' gives null"),
        ("weight", "1 / abs(Quantity)", "line 4: interactions.weight .* gives inf"),
        ("value", "Price / Quantity", "line 4: interactions.value .* gives inf"),
        ("value", "coalesce(event, 0)", '"purchase", which is not a number.*interactions.value'),
        ("value", "(event || 1)::int", "interactions.value .* Could not convert"),
        ("value", "Price, 1", "interactions.value = 'Price, 1' cannot be used"),
        ("target", "event =", "interactions.target = 'event =' cannot be used"),
    ],
)
def test_a_bad_expression_names_its_key(orders, key, text, message):
    with pytest.raises(Problem, match=message):
        interactions(orders, **{key: text})


def test_nothing_is_worked_out_from_a_filtered_row(orders):
    found = interactions(orders, "weight", weight="ln(Quantity)", where="event = 'view'")
    assert found == [(None,), (0,), (None,), (None,), (None,)]


@pytest.mark.parametrize(
    "past",
    [
        "day < current_date",
        "day <= now() - interval 3 day",
        "day + interval '1 day' < CURRENT_TIMESTAMP",
        "today() - day::date > 30",
        "day < 'now'::timestamp",
        "age(day) > interval 1 day",
        "year(day) < 2999 + random() - 1",
    ],
)
def test_the_clock_and_chance_work_but_are_not_repeatable(orders, past):
    assert interactions(orders, "selected", where=past) == [(True,)] * 2 + [(False,)] * 3
    for key in ("where", "value", "weight", "target"):
        source = InteractionsFile(path=orders, attributes=["Text"], **{key: past})
        assert not source.is_repeatable
        assert not source.own_items().is_repeatable
    for items in ({"where": past}, {"where": past, "path": orders}):
        assert not item_source(orders, items, attributes=["Text"]).is_repeatable


def test_files_are_repeatable_and_databases_are_not(orders):
    assert InteractionsFile(path=orders, where="age > 17 and year(day) = 2020").is_repeatable
    written(orders.with_suffix(".duckdb"), "")
    assert not InteractionsFile(path=orders.with_name("orders.*")).is_repeatable


def item_source(orders, items, **keys):
    return Data(interactions={"path": orders, **keys}, items=items).item_source


@pytest.fixture
def stock(tmp_path):
    return written(tmp_path / "stock.csv", "item_id,left,title\na,3,A\nb,,B\nz,0,Z\n")


def test_items_where_marks_rows_and_drops_none(orders, stock):
    items = {"path": stock, "where": '"left" > 0'}
    assert rows_of(item_source(orders, items)) == [("a", True), ("b", False), ("z", False)]
    assert rows_of(item_source(orders, items | {"attributes": ["title"]}))[0] == ("a", "A", True)
    assert sorted(rows_of(item_source(orders, items, attributes=["Text"]))) == [
        ("POST", "Postage", False),
        ("a", "Mug", True),
        ("b", "Pot", False),
        ("z", None, False),
    ]


def test_items_where_with_no_path_reads_the_interactions(orders):
    items = {"where": "item_id != 'POST' and event != 'note'"}
    assert sorted(rows_of(item_source(orders, items))) == [
        ("POST", False),
        ("a", True),
        ("b", False),
    ]
    described = item_source(orders, items, attributes=["Text"])
    assert sorted(rows_of(described))[1] == ("a", "Mug", True)


def test_a_stock_file_must_spell_ids_as_the_interactions_do(orders, stock):
    written(stock, "item_id,n\nA,1\nB,1\n")
    with pytest.raises(Problem, match=r"stock\.csv: only 0 of the 3"):
        rows_of(item_source(orders, {"path": stock, "where": "n > 0"}, attributes=["Text"]))


def test_a_study_builds_with_only_items_where(project):
    project.configure(items=None, recommenders=None).configure(items={"where": "item_id != 'i1'"})
    assert project.built("raw_items", "select item_id from raw_items where not _listable") == [
        ("i1",)
    ]


@needs_posix
def test_the_home_of_no_user_is_only_a_name(tmp_path):
    source = InteractionsFile.model_validate(
        {"path": "~no one/o.csv"}, context={"folder": tmp_path}
    )
    assert source.path == tmp_path / "~no one" / "o.csv"
