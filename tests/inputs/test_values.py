"""Numbers, times, filters, and content that comes with the interactions."""

import csv
from datetime import datetime

import pytest

from pipelines.sources.files import InteractionsFile
from pipelines.sources.tables import limits
from recsys.errors import Problem
from tests.inputs.reading import interactions, items, rows_of, written

MOMENT, DAY = datetime(2024, 3, 14, 22, 30), datetime(2024, 3, 14)


def column(folder, key, values, **settings):
    with (folder / "a.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [("user_id", "item_id", "x"), *(("u", "i", value) for value in values)]
        csv.writer(file).writerows(rows)
    return [row[0] for row in interactions(folder / "a.csv", key, **{key: "x"}, **settings)]


SPELLINGS = {
    MOMENT: [
        *("2024-03-14 22:30", "2024-03-14T22:30:00.000Z", "2024-03-14 22:30:00 UTC"),
        *("2024-03-15T04:00:00+05:30", "2024-03-14 17:30:00 -0500", "2024-03-14 23:30:00+01"),
        *("2024/3/14 22:30", "2024-03-14 10:30 PM", "14.03.2024, 22:30:00", "20240314223000"),
        "Thu Mar 14 2024 23:30:00 GMT+0100 (Central European Standard Time)",
        *("Thu Mar 14 15:30:00 -0700 2024", "Thu, 14 Mar 2024 22:30:00 GMT"),
        *("March 14th, 2024 at 10:30\u202fp.m.", "45365.9375", "1710455400", "1710455400.0"),
        *("1710455400000", "1710455400000000", "1710455400000000000", "1.7104554e9"),
    ],
    DAY: ["2024-03-14", "14/03/2024", "14 Mar 2024", "14-MAR-24", "20240314", "2024年3月14日"],
    datetime(2024, 8, 1, 0, 5): ["1 August 2024 12:05 am"],
    datetime(1995, 1, 1): ["1995", "Jan 1995", "1995.0"],
    None: ["", "NULL", "n/a", "\\N", "0000-00-00"],
}


def test_times_however_they_are_spelled(tmp_path):
    expected = {text: time for time, texts in SPELLINGS.items() for text in texts}
    assert dict(zip(expected, column(tmp_path, "time", expected), strict=True)) == expected


@pytest.mark.parametrize(
    ("values", "settings", "first"),
    [
        (["03/04/2026", "13/04/2026"], {}, datetime(2026, 4, 3)),
        (["03/04/2026", "4/13/2026 1:00 PM"], {}, datetime(2026, 3, 4)),
        (["03 4, 2026", "04 13, 2026"], {}, datetime(2026, 3, 4)),
        (["04/04/2026"], {}, datetime(2026, 4, 4)),
        (["03/04/2026"], {"date_order": "month-first"}, datetime(2026, 3, 4)),
        (["26-03-04"], {"date_order": "year-first"}, datetime(2026, 3, 4)),
    ],
)
def test_the_order_of_day_and_month_is_settled(tmp_path, values, settings, first):
    assert column(tmp_path, "time", values, **settings)[0] == first


@pytest.mark.parametrize(
    ("key", "values", "message"),
    [
        ("time", ["03/04/2026"], 'Set date_order = "day-first" or date_order = "month-first"'),
        ("time", ["26-03-04"], '"day-first" or date_order = "year-first"'),
        ("time", ["13/04/2026", "14/04/2026", "04/13/2026"], "line 4: .*date_order"),
        ("time", ["2026-03-04", "17"], 'line 3: column "x" has "17", which is not a date$'),
        ("time", ["2026-03-04 25:00"], "not a date"),
        ("time", ["2026-03-04 10:00 CST"], "not a date"),
        ("rating", ["1.234", "5"], r'Set decimal = "\." or decimal = ","'),
        ("rating", ["4.5", "3.5", "2,5"], "line 4: .*decimal"),
    ],
)
def test_a_value_in_doubt_is_never_guessed(tmp_path, key, values, message):
    with pytest.raises(Problem, match=message):
        column(tmp_path, key, values)


@pytest.mark.parametrize(
    ("values", "settings"),
    [
        (["4.5", "1,234", "-2", "NA"], {}),
        (["4,5", "1.234", "-2,0", ""], {}),
        (["4,5", "1\u00a0234,0", "-2", "#N/A"], {"decimal": ","}),
        (["45e-1", " 1234 ", "-2.", "NaN"], {}),
        (["$4.50", "$1,234.00", "($2.00)", "-"], {}),
        (["4,50 €", "1.234,00 €", "2,00-", ""], {}),
        (["4.5", "1234", "\u22122", ""], {}),
    ],
)
def test_numbers_however_they_are_spelled(tmp_path, values, settings):
    assert column(tmp_path, "rating", values, **settings) == [4.5, 1234, -2, None]


ORDERS = """user_id;item_id;InvoiceNo;Quantity;Unit Price;Day;Paid;a"b
u;a;536;10;0,5;13/01/2026;true;x
u;b;C537;-2;1,4;02/02/2026;false;it's
u;c;538;9;;01/03/2026;;
"""


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("Quantity > 0", "ac"),
        ("quantity > '9'", "a"),
        ("InvoiceNo not like 'C%'", "ac"),
        ("InvoiceNo like '5%' and InvoiceNo > 536", "c"),
        ("InvoiceNo in ('536', 'C537') -- and no others", "ab"),
        ('"Unit Price" = 1', ""),
        ('"Unit Price" * Quantity between 4 and 6', "a"),
        ('Quantity > "Unit Price"', "a"),
        ('coalesce("Unit Price", 0) < 1', "ac"),
        ('"Unit Price" is null', "c"),
        ("Day >= '2026-02-01'", "bc"),
        ("Day < date '2026-02-01' + 2 or month(Day) = 3", "abc"),
        ("Day::date = '2026-03-01'", "c"),
        ("Quantity::int % 2 = 0", "ab"),
        ("Paid", "a"),
        ("not Paid or Paid = true", "ab"),
        ("case when Paid then Quantity > 9 else InvoiceNo like 'C%' end", "ab"),
        ("""lower("a""b") = 'it''s'""", "b"),
    ],
)
def test_where_reads_each_column_as_it_is_used(tmp_path, where, kept):
    rows = interactions(written(tmp_path / "a.csv", ORDERS), "item_id, selected", where=where)
    assert rows == [(item, item in kept) for item in "abc"]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("Qty > 0", 'has no column "Qty"'),
        ("InvoiceNo > 0", 'line 3: column "InvoiceNo" has "C537", which is not a number'),
        ("Quantity >", "syntax error"),
        ("true; select 1", "one condition"),
        ("true union select 1", "one condition"),
        ("true limit 1", "one condition"),
        ("user_id in (select 'u')", "values of one row"),
        ("sum(Quantity) > 0", "cannot be used"),
        ("unknown(Quantity)", "cannot be used"),
        ("not " * 900 + "Paid", "cannot be used"),
    ],
)
def test_a_bad_where_is_explained(tmp_path, where, message):
    with pytest.raises(Problem, match=message):
        interactions(written(tmp_path / "a.csv", ORDERS), where=where)


@pytest.mark.parametrize(
    ("column", "listed"),
    [("InvoiceNo", "'538'"), ("Quantity", "9"), ("Day", "'2026-03-01'")],
)
def test_a_long_list_means_what_a_short_one_does(tmp_path, column, listed):
    path, count = written(tmp_path / "a.csv", ORDERS), limits.EXPRESSION_PARTS + 1
    for where in (
        f"{column} not in ({', '.join([listed] * count)})",
        " and ".join([f"{column}!={listed}"] * count),
        f"not ({' or '.join([f'{column}={listed}'] * count)} or user_id = 'v')",
    ):
        assert interactions(path, "selected", where=where) == [(True,), (True,), (False,)]


def test_a_chain_of_conditions_is_read_up_to_its_limit(tmp_path):
    path = written(tmp_path / "a.csv", ORDERS)
    chain = [f"Quantity >= {n}" for n in range(10, 10 + (limits.EXPRESSION_PARTS - 1) // 3)]
    assert interactions(path, "selected", where=" or ".join(chain))[:2] == [(True,), (False,)]
    with pytest.raises(Problem, match=r"interactions\.where has over 3,000 .* A long list counts"):
        interactions(path, where=" or ".join([*chain, "Quantity < 0"]))


def test_a_row_that_is_not_used_need_not_be_readable(tmp_path):
    text = "user_id,item_id,kind,r\nu,a,sale,4\nu,b,note,see above\nTotal,,,4 stars\n"
    path = written(tmp_path / "a.csv", text)
    rows = interactions(path, "rating, selected", rating="r", where="kind is distinct from 'note'")
    assert rows == [(4, True), (None, False), (None, True)]


def test_release_dates(tmp_path):
    path = written(tmp_path / "a.csv", "item_id,title,out\n1,a,14 Mar 2024\n2,b,\n")
    assert items(path, "title", released="out") == [("1", "a", DAY), ("2", "b", None)]


@pytest.mark.parametrize("order", [1, -1])
def test_an_item_takes_the_text_that_most_of_its_users_have(tmp_path, order):
    rows = ["u,a,Mug,1", "v,a,Mug,1", *["w,a,Found in the wrong box,1"] * 3, "u,b,,1"]
    rows += ["u,c,Cup,1", "v,c,Pot,1", "x,b,Damaged,-1", "x,d,Lost,-1"]
    rows += [f"u{n},{item},{item},1" for n in range(9) for item in "yz"]
    path = written(tmp_path / "a.csv", "\n".join(["user_id,item_id,Text,n", *rows[::order]]))
    source = InteractionsFile(path=path, attributes=["Text"], where="n > 0").own_items()
    assert sorted(rows_of(source))[:-2] == [("a", "Mug"), ("b", None), ("c", "Cup")]


def test_text_that_users_wrote_is_not_content(tmp_path):
    rows = (f"u{user},i{item},good {user * item}\n" for user in range(9) for item in range(9))
    path = written(tmp_path / "a.csv", "user_id,item_id,review\n" + "".join(rows))
    assert InteractionsFile(path=path).own_items() is None
    with pytest.raises(Problem, match='"review" differs between the users of one item'):
        rows_of(InteractionsFile(path=path, attributes=["review"]).own_items())


def test_text_that_cannot_be_told_from_a_users_own_is_not_content(tmp_path):
    rows = (f"u{n % 9},i{n},by user{n % 9}\n" for n in range(90))
    path = written(tmp_path / "a.csv", "user_id,item_id,note\n" + "".join(rows))
    with pytest.raises(Problem, match="too few items have several users"):
        rows_of(InteractionsFile(path=path, attributes=["note"]).own_items())


def test_later_rows_do_not_change_an_items_text(tmp_path):
    rows = ["u,a,Mug,2026-01-01", *(f"v{n},a,Hit mug,2026-03-01" for n in range(9))]
    rows += [f"v{n},b,Pot,2026-03-01" for n in range(9)]
    path = written(tmp_path / "a.csv", "\n".join(["user_id,item_id,Text,day", *rows]))
    source = InteractionsFile(path=path, attributes=["Text"], time="day").own_items()
    assert sorted(rows_of(source)) == [("a", "Mug"), ("b", "Pot")]
