import bz2
import gzip
import json
import lzma
import os
from datetime import datetime
from zipfile import ZipFile

import pytest
import xlsxwriter

from pipelines.sources.files import InteractionsFile, ItemsFile
from pipelines.sources.tables import limits
from pipelines.warehouse.database import Database, literal
from recsys.errors import Problem
from tests.inputs.reading import interactions, items, rows_of, written

CSV = "user_id,item_id,stars,at\n17850,007,4.5,2026-03-04 10:30\n,b,,\n"
TYPED = (
    "select * from (values (17850::double, '007', 4.5, timestamptz '2026-03-04 11:30:00+01'), "
    """('nan', 'b', null, null), (null, null, null, null)) t(user_id, item_id, stars, "at")"""
)
RECORDS = [
    {"user_id": 17850.0, "item_id": "007", "stars": 4.5, "at": "2026-03-04T10:30:00Z"},
    {"item_id": "b", "stars": None},
    {},
]
EXPECTED = [("17850", "007", 4.5, datetime(2026, 3, 4, 10, 30)), (None, "b", None, None)]


def read(path, **settings):
    return interactions(path, "* exclude (selected)", rating="stars", time="at", **settings)


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 1, row)
    return path


@pytest.mark.parametrize(("suffix", "packer"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_a_compressed_file_whole_and_cut_short(tmp_path, suffix, packer):
    path, packed = tmp_path / f"a.csv.{suffix}", packer.compress(CSV.encode())
    assert read(written(path, packed)) == EXPECTED
    with pytest.raises(Problem, match="damaged or cut short"):
        read(written(path, packed[:-12]))


@pytest.mark.parametrize(
    "text",
    [
        "\n\n".join(map(json.dumps, RECORDS)),
        "\n".join(map(repr, RECORDS)),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
        json.dumps(RECORDS),
        json.dumps({"orders": RECORDS, "page": 1}),
        json.dumps(RECORDS, indent=2),
    ],
)
def test_json_in_any_arrangement(tmp_path, text):
    assert read(written(tmp_path / "a.json", text)) == EXPECTED


def test_nested_fields_are_named_with_a_dot(tmp_path):
    record = {"book": {"id": 7, "tags": ["a", "b"]}}
    path = written(tmp_path / "a.jsonl", json.dumps(record))
    with Database() as db:
        db.run(f"copy (from {literal(path)}) to {literal(tmp_path / 'a.parquet')}")
    for file in (path, tmp_path / "a.parquet"):
        assert items(file, "book.tags", id="book.id") == [("7", ["a", "b"])]
        with pytest.raises(Problem, match="holds lists"):
            items(file, "book.id", id="book.tags")


def test_parquet(tmp_path):
    path = tmp_path / "it's [1].parquet"
    with Database() as db:
        db.run(f"copy ({TYPED}) to {literal(path)}")
    assert read(path) == EXPECTED


def test_a_table_in_a_duckdb_file(tmp_path):
    path = tmp_path / "shop.duckdb"
    with Database(path) as db:
        db.run(f"create table orders as {TYPED}")
    assert read(path) == EXPECTED
    with Database(path) as db:
        db.run('create schema s; create view s."a""b" as from orders limit 1')
    with pytest.raises(Problem, match=r'several tables. Set table = "orders" or'):
        read(path)
    assert read(path, table='s.a"b') == EXPECTED[:1]


def test_a_workbook_with_a_title_notes_and_ids_stored_as_floats(tmp_path):
    header = ["User ID", "Item ID", "Stars", "At"]
    orders = [[], ["Orders"], header, [17850.0, *EXPECTED[0][1:]], [], [None, "b"]]
    path = workbook(tmp_path / "a.xlsx", Notes=[["Read me", "first"]], Empty=[], Orders=orders)
    assert read(path) == EXPECTED
    workbook(path, Orders=[*orders, ["u", "i", "good"]])
    with pytest.raises(Problem, match='sheet "Orders", row 7: column "stars" has "good"'):
        read(path)


def test_of_several_sheets_with_the_columns_none_is_chosen_silently(tmp_path):
    header = ["user_id", "item_id"]
    path = workbook(tmp_path / "a.xlsx", Jan=[header, ["u", 1]], Feb=[header, ["u", 2]])
    with pytest.raises(Problem, match=r'sheet = "Jan" or sheet = "Feb" or sheet = \["Jan", "Feb"'):
        interactions(path)
    assert interactions(path, sheet="Feb") == [("u", "2")]
    assert interactions(path, sheet=["Jan", "Feb"]) == [("u", "1"), ("u", "2")]
    with pytest.raises(Problem, match='no sheet "Mar"'):
        interactions(path, sheet="Mar")


def test_a_glob_joins_files_by_column_name_and_settles_dates_across_them(tmp_path):
    folder = tmp_path / "orders [2026]"
    folder.mkdir()
    first = written(folder / "1.csv", "user_id,item_id,at\nu,a,03/04/2026\n")
    second = written(folder / "2.csv", "AT;Item ID;user_id\n13/04/2026;b;u\n")
    written(folder / "._1.csv", b"\xff")
    assert InteractionsFile(path=folder / "*.csv").inputs() == [first, second]
    assert interactions(folder / "*.csv", "item_id, time", time="at") == [
        ("a", datetime(2026, 4, 3)),
        ("b", datetime(2026, 4, 13)),
    ]
    written(second, "at,item_id,user_id\n13/04/2026,b,u\nsoon,c,u\n")
    with pytest.raises(Problem, match=r"2.csv, line 3"):
        interactions(folder / "*.csv", time="at")
    with pytest.raises(Problem, match="no file matches"):
        interactions(folder / "*.tsv")


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", "::", " "])
def test_a_file_with_no_header(tmp_path, separator):
    path = written(tmp_path / "a.dat", "u,1,5\nv,2,3\n".replace(",", separator))
    assert interactions(path, columns=["user_id", "item_id"]) == [("u", "1"), ("v", "2")]


def test_an_unusual_separator_is_a_setting(tmp_path):
    path = written(tmp_path / "a.txt", "user_id^item_id\nu^a,b\n")
    assert interactions(path, separator="^") == [("u", "a,b")]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ('item_id\ttitle\n1\t"Open\n2\tMid\n3\tShut"\n', ['"Open', "Mid", 'Shut"']),
        ('"item_id"\t"title"\n"1"\t"a ""b"""\n', ['a "b"']),
        ('item_id\ttitle\n1\t"a\tb\nc"\n', ["a\tb\nc"]),
        ('"item_id";"title"\n"1";"a \\"b\\"; c"\n', ['a "b"; c']),
        ('item_id,title\n1,5" nail\n2,"a,\nb"\n3,"C:\\"\n', ['5" nail', "a,\nb", "C:\\"]),
        ("item_id::title\n9::Café: Deux (1999)\n", ["Café: Deux (1999)"]),
    ],
)
def test_quotes_as_each_kind_of_file_means_them(tmp_path, text, titles):
    assert [title for _, title in items(written(tmp_path / "a.txt", text), "title")] == titles


def test_quotes_can_be_declared_to_be_text(tmp_path):
    path = written(tmp_path / "a.csv", 'item_id,title\n1,"Big" mug\n')
    with pytest.raises(Problem, match=r"line 2: a quote is.*quotes = false"):
        items(path, "title")
    assert items(path, "title", quotes=False) == [("1", '"Big" mug')]


ABOVE = 'Orders\n\nuser_id,item_id,stars,at,note\nu,a,1,,"two\nlines"\n\n  \n,,,,\n'  # 8 lines


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("u,b\nu,c,1,,\n\n\nu,d\n", "lines 9, 13: 'u,b' does not split into the table's 5 fields"),
        ("u,b,1,,x,y\n", "line 9: .* 5 fields"),
        ('u,c,1,,\nu,b,1,,"cut sho', "line 10: a quote"),
        ('u,"b,1,,\nu,c",1,,\n', "line 9: an id takes several lines"),
        ("u,b,good,,\nu,c,1,,\nu,d,inf,,\n", 'lines 9, 11: column "stars" has "good"'),
        ("u,b,1,2026-02-30,\n" * 7, 'lines 9, 10, 11, 12, 13 and more: column "at"'),
        ("u,caf\udce9,1,,\n", "not utf-8 text at line 9"),
    ],
)
def test_unreadable_rows_are_named_by_their_lines_in_the_file(tmp_path, rest, message):
    path = written(tmp_path / "a.csv", (ABOVE + rest).encode(errors="surrogateescape"))
    with pytest.raises(Problem, match=message):
        read(path)


def test_line_numbers_hold_far_into_a_file(tmp_path):
    start = ABOVE + f'u,a,1,,"{"x" * 400}\n."\n' * 100_000  # more than one of DuckDB's buffers
    for last in ("u,b\n", "u,b,good,,\n"):
        with pytest.raises(Problem, match="line 200009:"):
            read(written(tmp_path / "a.csv", start + last))


def test_fields_whose_lines_look_like_rows_far_into_a_file(tmp_path):
    path = written(tmp_path / "a.csv", "item_id,title\n" + ('i,"' + "a,b\n" * 50 + '"\n') * 100_000)
    assert rows_of(ItemsFile(path=path, attributes=["title"]), "count(*)") == [(100_000,)]


def test_json_lines_that_are_not_objects_are_named(tmp_path):
    path = written(tmp_path / "a.jsonl", '{"user_id": 1}\n\n \n{"user_id":\n{}\n7\n')
    with pytest.raises(Problem, match="lines 4, 6: not a whole JSON object"):
        interactions(path)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "duckdb", "csv.gz", "zip", "json"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, suffix):
    with pytest.raises(Problem, match=f"a.{suffix}"):
        interactions(written(tmp_path / f"a.{suffix}", CSV))


def nested(depth):
    return f'{{"user_id": "[[{{", "item_id": 1, "x": {"[" * (depth - 1)}{"]" * (depth - 1)}}}\n'


def test_nesting_is_read_up_to_its_limit(tmp_path):
    assert interactions(written(tmp_path / "a.jsonl", nested(limits.NESTING))) == [("[[{", "1")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", lambda: nested(limits.NESTING + 1), "line 1: nested over 64 deep"),
        ("a.json", lambda: f"[{nested(10**6)}]", "record 1: nested over 64 deep"),
        ("a.json", lambda: json.dumps(dict.fromkeys(range(limits.COLUMNS + 1))), "10,000 columns"),
        ("a.csv", lambda: "user_id,item_id" + ",c" * limits.COLUMNS, "over 10,000 columns"),
        ("a.csv", lambda: "user_id,item_id\nu," + "x" * limits.ROW_BYTES, "over 16 MB"),
        ("a.csv", lambda: "user_id,item_id\nu," + "x" * 5 * limits.ROW_BYTES, "over 16 MB"),
        ("a.jsonl", lambda: json.dumps({"x": "x" * 3 * limits.ROW_BYTES}), "over 16 MB"),
        ("a.csv.gz", lambda: gzip.compress(b"u,i\n" * 10**6) * 1000, "over 300 times its size"),
    ],
)
def test_what_is_past_a_limit_is_refused(tmp_path, name, content, message):
    with pytest.raises(Problem, match=message):
        interactions(written(tmp_path / name, content()))


@pytest.mark.skipif(os.name == "nt", reason="Windows would write all 100 GB")
def test_a_huge_file_is_refused_before_it_is_read(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)  # a hole, which takes no space
    with pytest.raises(Problem, match="over 100 GB"):
        InteractionsFile(path=tmp_path / "a.csv").inputs()


@pytest.mark.parametrize("corner", ["XFD1048576", "CZ1048576"])
def test_a_stray_cell_is_refused_whatever_extent_its_sheet_declares(tmp_path, corner):
    with xlsxwriter.Workbook(tmp_path / "true.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "user_id")
        sheet.write(corner, "x")
    with ZipFile(tmp_path / "true.xlsx") as true, ZipFile(tmp_path / "a.xlsx", "w") as streamed:
        for name in true.namelist():
            streamed.writestr(name, true.read(name).replace(f"A1:{corner}".encode(), b"A1"))
    with pytest.raises(Problem, match=f"reaches {corner}"):
        interactions(tmp_path / "a.xlsx")


def test_a_far_cell_that_is_only_formatted_does_no_harm(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["user_id", "u"])
        sheet.write_column("B1", ["item_id", "i"])
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
    assert interactions(tmp_path / "a.xlsx") == [("u", "i")]


def test_an_id_written_as_a_float_in_some_rows_is_one_id(tmp_path):
    written(tmp_path / "1.csv", "user_id,item_id\n17850,7\n12,7.0\n")
    written(tmp_path / "2.csv", "user_id,item_id\n17850.0,8.0\n13.0,a.0\n")
    found = interactions(tmp_path / "*.csv", "* exclude (rating, time)", where="user_id != '13'")
    assert found == [
        ("17850", "7", True),
        ("12", "7", True),
        ("17850", "8", True),
        ("13", "a.0", False),
    ]
    assert items(tmp_path / "1.csv", "user_id") == [("7", "17850"), ("7", "12")]


@pytest.mark.parametrize("ids", [["2", "2.0", "2.1"], ["1.0", "2"]])
def test_ids_that_only_look_like_floats_stay_as_typed(tmp_path, ids):
    path = written(tmp_path / "a.csv", "user_id,item_id\n" + "".join(f"u,{id}\n" for id in ids))
    assert interactions(path) == [("u", id) for id in ids]


def test_a_folder_gives_only_a_column_that_the_file_lacks(tmp_path):
    path = tmp_path / "at=2020-01-01" / "shop=St%20Ives" / "a.parquet"
    path.parent.mkdir(parents=True)
    with Database() as db:
        db.run(f"copy ({TYPED}) to {literal(path)}")
    assert read(path) == EXPECTED
    assert interactions(path, "user_id", user="shop") == [("St Ives",)] * 2


def test_the_temporary_folders_name_replaces_no_column(tmp_path, monkeypatch):
    (folder := tmp_path / "c0=x" / "json=x" / "v0=x" / "user_id=x").mkdir(parents=True)
    monkeypatch.setattr("pipelines.scratch._own_folder", lambda: folder)
    written(tmp_path / "a.json", json.dumps(RECORDS))
    workbook(tmp_path / "b.xlsx", Orders=[["user_id", "item_id", "stars", "at"], *EXPECTED])
    for number in range(12):
        written(tmp_path / f"{number}.csv", CSV)
    assert read(tmp_path / "*.*") == EXPECTED * 14


def test_a_bad_row_among_many_files_is_named(tmp_path):
    for number in range(30):
        written(tmp_path / f"{number:02}.csv", CSV + "u,i,good,\n" * (number == 20))
    with pytest.raises(Problem, match=r'20\.csv, line 4: column "stars"'):
        read(tmp_path / "*.csv")


@pytest.mark.parametrize(
    "text", ["# Nodes: 4\n#\n# From\tTo\n#1\ta\n#2\tb\n#3\tc\n", "% bip\n#1 a\n#2 b\n#3 c\n"]
)
def test_comments_above_a_file_with_no_header_are_not_rows(tmp_path, text):
    found = interactions(written(tmp_path / "edges.txt", text), columns=["user_id", "item_id"])
    assert found == [("#1", "a"), ("#2", "b"), ("#3", "c")]
