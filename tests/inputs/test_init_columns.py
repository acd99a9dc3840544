"""Every column of the interactions is used, left out for a reason, or asked about."""

import random
from datetime import datetime, timedelta

import pytest
import xlsxwriter

from pipelines.study.locate import locate
from pipelines.study.study import Study
from recsys.errors import Problem
from tests.helpers import cli
from tests.inputs.drafting import drafted, read_back
from tests.inputs.reading import rows_of

ROWS = 600


def log(**columns):
    """Return 60 users' 10 rows each. A column is a function of the row, or values to draw from."""
    chance = random.Random(0)
    columns = {"user": lambda row: row["user"], "item": lambda row: row["item"]} | columns
    columns = {name: values for name, values in columns.items() if values is not None}
    lines = [",".join(columns)]
    for user in range(60):
        for turn, item in enumerate(chance.sample(range(40), 10)):
            time = datetime(2025, 1, 1) + timedelta(days=9 * turn, hours=user)
            row = {"user": user + 100, "item": f"P{item}", "turn": turn, "time": time}
            cells = (
                made(row) if callable(made) else chance.choice(made) for made in columns.values()
            )
            lines.append(",".join(map(str, cells)))
    return "\n".join(lines) + "\n"


def cycle(*values):
    """Each user's rows take these values in turn."""
    return lambda row: values[row["turn"] % len(values)]


def liked(folder):
    """Count the rows that a run of the drafted study takes as liked."""
    source = Study.read(locate(folder / "study.toml")).interactions
    enough = "true" if source.min_rating is None else f"rating >= {source.min_rating}"
    return rows_of(source, f"count(*) filter (selected and {enough})")[0][0]


@pytest.mark.parametrize(
    ("name", "values", "share"),
    [
        ("x", (5, 4, 5, 3, 1), 0.6),
        ("x", (9, 7, 10, 6, 2), 0.6),
        ("Place_Ratings", (1, 2, 3, 4, 5), 0.4),
        ("was_clicked", (0, 1), 0.5),
        ("label", (-1, 1), 0.5),
        ("rating", (-9.5, -2, 0, 0.5, 10), 0.4),
        ("rating", (0.1, 0.4, 0.6, 0.95, 1), 0.6),
        ("rating", (1, 3, 4, 5, 7), 0.4),
        ("score", (10, 40, 65, 70, 97), 0.4),
        ("rating", (*[0] * 7, 2, 8, 10), 0.9),
        ("rating", ("", "", "", 1, 5), 0.8),
        ("x", ("like", "Disliked"), 0.5),
        ("x", ("paid", "", "Cancelled", "not returned", "refunded"), 0.6),
        ("x", ("removeFromCart", "download", "returning", "view_item_list", "star"), 0.6),
    ],
)
def test_rows_that_show_no_liking_are_not_liked(tmp_path, name, values, share):
    drafted(tmp_path, log(**{name: cycle(*values)}))
    assert liked(tmp_path) == share * ROWS


def test_a_quantity_is_known_by_its_returns(tmp_path):
    drafted(tmp_path, log(x=(1, 1, 1, 2, 24)) + "100,P1,-2\n")
    assert liked(tmp_path) == ROWS


def test_a_flag_whose_name_says_that_yes_is_bad_is_no_rating(tmp_path):
    study = drafted(tmp_path, log(is_returned=cycle(0, 0, 0, 0, 1)))
    assert "rating" not in study["interactions"]
    assert liked(tmp_path) == 0.8 * ROWS


@pytest.mark.parametrize(
    ("values", "answer"),
    [
        ((0, 1), {"rating": "x"}),
        ((1, 2, 3, 4, 5), {"rating": "x"}),
        ((-3.5, 0.25, 8), {"rating": "x"}),
        (("Kauf", "Ablehnung"), {"where": "x = 'Kauf'"}),
        (("好き", "嫌い"), {"where": "x = '好き'"}),
        (("x", ""), {"where": "x is not null"}),
    ],
)
def test_a_column_that_may_say_what_is_liked_stops_init_until_answered(tmp_path, values, answer):
    with pytest.raises(Problem, match=r'liked\?\n  "x" has'):
        drafted(tmp_path, log(x=values))
    drafted(tmp_path, log(x=values), **answer)
    assert 0 < liked(tmp_path) < ROWS
    assert drafted(tmp_path, log(x=values), rating="")["fates"]["x"].startswith("QUESTION")
    assert liked(tmp_path) == ROWS


def test_every_column_of_an_export_has_a_fate(tmp_path):
    text = log(
        when=lambda row: row["time"],
        born=lambda row: f"19{row['user'] - 80}-05-05",
        land=lambda row: row["user"] % 3,
        what=lambda row: f"Mug no. {row['item']}",
        stars=lambda row: 3 + int(row["item"][1:]) % 9 / 10,
        basket=lambda row: 100 * row["user"] + row["turn"] // 3,
        qty=(1, 2),
        unit_price=(4.5, 12),
        shop=("main",),
        spare=("",),
        payment=("card", "cash"),
    )
    study = drafted(tmp_path, text + "777,,,,,,,,,,,,\n")
    assert study["interactions"]["value"] == '"qty" * "unit_price"'
    assert study["items"] == {"title": "what"}
    assert study["fates"].pop("payment").startswith("QUESTION: it has ca")
    assert study["comments"].endswith('read the QUESTION on "payment".')
    assert study["fates"] == {
        "user": "user: 61 ids, in all 601 rows",
        "item": "item: 40 ids, in 600 of 601 rows (over 99%); the other rows are dropped",
        "when": "time: its values are dates",
        "born": "left out: other dates",
        "land": "left out: fixed for each user",
        "what": "attributes: text that nearly all an item's users share",
        "stars": "left out: fixed for each item",
        "basket": "left out: the number of an order or a session",
        "qty": "value: what a row was worth",
        "unit_price": "value: what a row was worth",
        "shop": "left out: the same in every row",
        "spare": "left out: empty",
    }


def test_purchases_among_views_are_the_target(tmp_path):
    def kind(row):
        return "purchase" if row["user"] < 130 and row["turn"] > 7 else "view"

    study = drafted(tmp_path, log(x=kind))
    assert study["interactions"]["target"] == """"x" in ('purchase')"""
    assert study["protocol"]["hidden"] == 2
    assert "That tests 30 of the 60 users" in study["comments"]
    assert "target" not in drafted(tmp_path, log(x=kind), target="")["interactions"]


@pytest.mark.parametrize(
    ("key", "spelled"),
    [
        ("time", lambda row: int(row["time"].timestamp())),
        ("time", lambda row: f"{row['time']:%Y%m%d}"),
        ("time", lambda row: f"{row['time']:%d %b %Y}"),
        ("order", lambda row: row["turn"]),
    ],
)
def test_when_is_found_by_its_values(tmp_path, key, spelled):
    assert drafted(tmp_path, log(x=spelled))["interactions"][key] == "x"


def test_a_spreadsheets_serial_dates_are_asked_about(tmp_path):
    study = drafted(tmp_path, log(x=lambda row: 45658 + row["turn"]))
    assert "pass it with --time" in study["fates"]["x"]


def test_many_rare_events_do_not_hide_the_common_ones(tmp_path):
    rare = "".join(f"100,P1,custom_{number}\n" for number in range(30))
    drafted(tmp_path, log(x=cycle("like", "dislike")) + rare)
    assert liked(tmp_path) == ROWS / 2 + 30


def test_dates_that_cannot_be_read_are_not_passed_over(tmp_path):
    text = log(x=lambda row: f"{row['time'].day} février 2025")
    with pytest.raises(Problem, match=r'"x" seems to say when.*février'):
        drafted(tmp_path, text)
    assert "time" not in drafted(tmp_path, text, time="")["interactions"]


@pytest.mark.parametrize(("crowd", "rows"), [("0", 0), ("-1", 0), ("Gast", 0), ("99999", 60)])
def test_an_id_that_guests_share_is_dropped_or_asked_about(tmp_path, crowd, rows):
    study = drafted(tmp_path, log() + f"{crowd},P1\n" * 60)
    assert liked(tmp_path) == ROWS + rows
    assert ("QUESTION" in study["fates"]["user"]) == bool(rows)


def test_a_user_numbered_0_is_a_user(tmp_path):
    assert "where" not in drafted(tmp_path, log(user=lambda row: row["user"] - 100))["interactions"]


def test_ones_own_filter_is_added_to(tmp_path):
    text = log(x=cycle("a", "b", "c", "d", "e")) + "guest,P1,a\n" * 60
    drafted(tmp_path, text, where="x = 'a' or x = 'b'")
    assert liked(tmp_path) == 0.4 * ROWS
    drafted(tmp_path, text, where="")
    assert liked(tmp_path) == ROWS + 60


def test_a_mostly_empty_id_gives_way_or_is_asked_about(tmp_path):
    def rarely(key):
        return lambda row: "" if row["turn"] else row[key]

    text = log(item=None, sku=rarely("item"), product_name=lambda row: row["item"])
    assert drafted(tmp_path, text)["interactions"]["item"] == "product_name"
    with pytest.raises(Problem, match=r'(?s)"user": .* 60 of 600 rows.*"tel": .* 600 of 600'):
        drafted(tmp_path, log(user=rarely("user"), tel=lambda row: row["user"]))


def test_the_item_is_the_column_that_the_catalogue_lists(tmp_path):
    items = "a,b\n" + "".join(f"P{item},Mug no. {item}\n" for item in range(40))
    study = drafted(tmp_path, log(item=None, x=lambda row: row["item"]), items)
    assert study["interactions"]["item"] == "x"
    assert study["items"] == {"path": "items.csv", "id": "a", "attributes": ["b"], "title": "b"}


def test_a_repeated_row_does_not_make_a_catalogue_interactions(tmp_path):
    rows = [f"P{item},Mug no. {item},{item + 100}\n" for item in (*range(40), 7)]
    study = drafted(tmp_path, log(), "".join(["item,name,searches_by_user\n", *rows]))
    assert study["items"]["attributes"] == ["name"]


def test_one_workbook_can_hold_both_tables(tmp_path):
    tracks = "id,album,artist,title\n" + "".join(f"P{n},Blue,Band,Song {n}\n" for n in range(40))
    book, output = tmp_path / "book.xlsx", tmp_path / "study.toml"
    with xlsxwriter.Workbook(book) as workbook:
        for name, text in {"Tracks": tracks, "Plays": log(rating=(2, 5))}.items():
            sheet = workbook.add_worksheet(name)
            for number, line in enumerate(text.splitlines()):
                sheet.write_row(number, 0, line.split(","))
    assert cli("init", book, book, "-o", output).exit_code == 0
    comments = read_back(output.read_text())["comments"]
    assert comments.index('sheet "Plays"') < comments.index('sheet "Tracks"')


@pytest.mark.parametrize("blank", ["\\N", " "])
def test_a_column_of_blanks_is_empty(tmp_path, blank):
    items = "item,name,x\n" + "".join(f"P{item},Mug no. {item},{blank}\n" for item in range(40))
    assert drafted(tmp_path, log(), items)["fates"]["x"] == "left out: empty"
    with pytest.raises(Problem, match="Pass --user") as caught:
        drafted(tmp_path, log(user=None, who=lambda row: row["user"], x=(blank,)))
    assert '"x"' not in str(caught.value)


@pytest.mark.parametrize("key", ["user", "rating", "time"])
def test_a_flag_that_names_an_empty_column_is_refused(tmp_path, key):
    with pytest.raises(Problem, match=f'column "x" is empty. Pass --{key} with another'):
        drafted(tmp_path, log(x=("",)), **{key: "x"})


def test_a_rating_that_is_never_given_has_no_scale(tmp_path):
    study = drafted(tmp_path, log(x=("N/A",)), rating="x")
    assert "It does not vary" in study["comments"]
    assert liked(tmp_path) == ROWS
