"""Outcomes and times in the shapes that exports give them. Init's advice is followed as written."""

import re
import shlex
from datetime import timedelta

import pytest

from pipelines.study.locate import locate
from pipelines.study.study import Study
from recsys.errors import Problem
from tests.helpers import cli
from tests.inputs.drafting import drafted
from tests.inputs.reading import rows_of, written
from tests.inputs.test_init_columns import ROWS, cycle, liked, log


def when(row):
    return row["time"]


def in_a_fifth(value, otherwise=""):
    return lambda row: otherwise if row["turn"] % 5 else value(row)


def refusal(folder, text):
    with pytest.raises(Problem) as caught:
        drafted(folder, text)
    return str(caught.value)


def flags(words):
    """Return flags, as a shell would pass them, in the form that `drafted` takes."""
    parts = shlex.split(words)
    return {flag[2:]: value for flag, value in zip(parts[::2], parts[1::2], strict=True)}


def follow(folder, text):
    """Run init with the flags that it writes out as it refuses a file."""
    advice = refusal(folder, text).split("\n")
    words = [word for line in advice if line.startswith("  --") for word in shlex.split(line)]
    result = cli("init", *words, "-o", folder / "study.toml")
    assert result.exit_code == 0, result.output


def take_the_query(folder):
    study = folder / "study.toml"
    text = study.read_text()
    query = re.search(r"^# +(query = .*)", text, re.M)[1]
    written(study, text.replace('path = "events.csv"', query))


def read(folder, columns):
    return rows_of(Study.read(locate(folder / "study.toml")).interactions, columns)


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("x", in_a_fifth(when)),
        ("x", in_a_fifth(when, "0000-00-00")),
        ("x", in_a_fifth(when, "NULL")),
        ("x", in_a_fifth(lambda row: row["user"] + 0.5, 0)),
        ("x", in_a_fifth(lambda row: "too small" if row["turn"] else "torn")),
        ("x", in_a_fifth(lambda row: "true")),
        ("refund_amount", in_a_fifth(lambda row: 1 + row["user"] % 7, 0)),
        ("return_code", in_a_fifth(lambda row: f"R{row['user']}-{row['turn']}")),
    ],
)
def test_a_partly_filled_column_is_asked_about_with_a_filter_for_each_reading(
    tmp_path, name, column
):
    text = log(date=when, **{name: column})
    advice = refusal(tmp_path, text)
    filters = re.search(r"--where with (.*?); if the opposite.* with (.*?)\.\s", advice).groups()
    for where, share in zip(filters, (0.2, 0.8), strict=True):
        drafted(tmp_path, text, where=where)
        assert liked(tmp_path) == share * ROWS
    sales = drafted(tmp_path, log(date=when, qty=(1, 2), price=(20, 30), **{name: column}))
    assert sales["fates"][name].startswith("QUESTION")


@pytest.mark.parametrize("name", ["x", "return_date"])
def test_the_date_of_an_outcome_is_not_the_time(tmp_path, name):
    study = drafted(tmp_path, log(qty=(1, 2), **{name: in_a_fifth(when)}))
    assert "time" not in study["interactions"]
    assert study["fates"][name].startswith("QUESTION")


def test_what_only_some_users_have_is_no_outcome(tmp_path):
    study = drafted(tmp_path, log(date=when, x=lambda row: "1990-05-05" * (row["user"] % 2)))
    assert study["fates"]["x"] == "left out: other dates"


@pytest.mark.parametrize(
    ("yes", "no"), [("true", ""), (1, ""), ("True", "False"), ("Y", "N"), ("t", "NULL"), ("x", "")]
)
def test_a_flag_for_dislike_is_dropped_however_it_is_spelled(tmp_path, yes, no):
    drafted(tmp_path, log(returned=cycle(yes, no, no, no, no)))
    assert liked(tmp_path) == 0.8 * ROWS


@pytest.mark.parametrize("refund", ["-12.5", "(12.50)", "-$12.50"])
@pytest.mark.parametrize("columns", [["amount"], ["price"], ["qty", "price"]])
def test_money_below_0_is_a_refund(tmp_path, columns, refund):
    money = cycle(refund, 20.5, 31, 0, 45)
    drafted(tmp_path, log(**{name: (1, 2) if name == "qty" else money for name in columns}))
    assert liked(tmp_path) == 0.8 * ROWS


def test_one_refund_is_found_among_many_amounts(tmp_path, monkeypatch):
    monkeypatch.setattr("pipelines.init.column._VALUES", 5)
    drafted(tmp_path, log(amount=range(20, 40)) + "100,P99,-7\n")
    assert liked(tmp_path) == ROWS


def test_money_that_may_not_be_refunds_is_asked_about(tmp_path):
    assert "20% below 0 refunds?" in refusal(tmp_path, log(x=cycle(-15, 20, 31, 32, 450)))
    ledger = drafted(tmp_path, log(amount=cycle(15, -20, -31, -32, -45)))
    assert "Does one sign mark refunds?" in ledger["fates"]["amount"]
    assert liked(tmp_path) == ROWS


@pytest.mark.parametrize(
    "parts",
    [
        {"year": "%Y", "month": "%m", "day": "%d"},
        {"Tag": "%d", "Monat": "%m", "Jahr": "%Y"},
        {"a": "%b", "b": "%d", "c": "%Y"},
    ],
)
def test_the_parts_of_a_date_are_joined(tmp_path, parts):
    columns = {name: lambda row, to=to: f"{row['time']:{to}}" for name, to in parts.items()}
    follow(tmp_path, log(**columns))
    assert read(tmp_path, "min(time)::text, max(time)::text") == [
        ("2025-01-01 00:00:00", "2025-03-25 00:00:00")
    ]


def test_a_day_of_the_month_is_no_order(tmp_path):
    study = drafted(tmp_path, log(day=lambda row: row["time"].day))
    assert "order" not in study["interactions"]
    assert "--order" in study["fates"]["day"]


@pytest.mark.parametrize(("day", "clock"), [("%Y-%m-%d", "%H:%M:%S"), ("%d/%m/%Y", "%I:%M %p")])
def test_a_time_of_day_is_joined_to_its_date(tmp_path, day, clock):
    text = log(date=lambda row: f"{row['time']:{day}}", x=lambda row: f"{row['time']:{clock}}")
    drafted(tmp_path, text)
    take_the_query(tmp_path)
    assert read(tmp_path, "max(time)::text") == [("2025-03-25 11:00:00",)]


def with_returns(name, bought, returned, spelled):
    """Each user's first item comes back the next day, and their second on the last day."""
    rows = []
    log(x=rows.append)
    last = max(row["time"] for row in rows)
    lines = [f"user,item,date,{name}"]
    for row in rows:
        lines.append(f"{row['user']},{row['item']},{spelled(row['time'])},{bought}")
        if row["turn"] < 2:
            time = last if row["turn"] else row["time"] + timedelta(days=1)
            lines.append(f"{row['user']},{row['item']},{spelled(time)},{returned}")
    return "\n".join(lines) + "\n"


RETURNS = [
    ("event", "purchase", "return", str),
    ("qty", 2, -1, lambda time: f"{time:%d/%m/%Y %H:%M}"),
    ("amount", 20, "(20)", lambda time: int(time.timestamp())),
    ("is_refund", "", "true", str),
]


@pytest.mark.parametrize("shape", RETURNS)
def test_only_returns_that_every_fold_knows_of_take_out_a_purchase(tmp_path, shape):
    study = drafted(tmp_path, with_returns(*shape))
    assert study["protocol"]["split"] == "time"
    assert re.search("QUESTION: For 120 pairs .* For 60 that was", study["fates"][shape[0]])
    assert liked(tmp_path) == ROWS
    take_the_query(tmp_path)
    assert liked(tmp_path) == ROWS - 60


def test_with_no_time_every_return_takes_out_its_purchase(tmp_path):
    drafted(tmp_path, with_returns(*RETURNS[0]), time="")
    take_the_query(tmp_path)
    assert liked(tmp_path) == ROWS - 120


def test_an_item_bought_again_after_its_return_is_not_asked_about(tmp_path):
    text = log(date=when, qty=(1, 2)) + "100,P99,2025-01-01,-1\n100,P99,2025-01-02,1\n"
    assert "QUESTION" not in drafted(tmp_path, text)["comments"]


def test_no_value_is_suggested_as_the_liked_one(tmp_path):
    advice = refusal(tmp_path, log(x=cycle("nein", "nein", "nein", "nein", "ja")))
    assert 'nein (80%), ja (20%). If only some show liking, list them in --where: "x" in (...)' in (
        advice
    )


@pytest.mark.parametrize(
    ("name", "form"), [("x", "{} stars"), ("x", "{}/5"), ("x", "{}.0 von 5"), ("rating", "Note {}")]
)
def test_a_rating_in_words_is_a_rating(tmp_path, name, form):
    follow(tmp_path, log(**{name: cycle(*map(form.format, range(1, 6)))}))
    assert liked(tmp_path) == 0.4 * ROWS


def test_an_unknown_event_among_known_ones_is_asked_about(tmp_path):
    text = log(x=cycle("view", "purchase"))
    assert "QUESTION" not in drafted(tmp_path, text)["comments"]
    assert "do rows of Storno show" in drafted(tmp_path, text + "100,P1,Storno\n")["fates"]["x"]


def test_one_click_is_a_like(tmp_path):
    text = log(shown=(1, 2, 3, 4), x=cycle(0, 0, 0, 0, 0, 0, 1, 1, 1, 6))
    advice = re.search(r"clicks or plays, pass (.*)\.", refusal(tmp_path, text))[1]
    assert drafted(tmp_path, text, **flags(advice))["interactions"]["weight"] == '"x"'
    assert liked(tmp_path) == 0.4 * ROWS
    drafted(tmp_path, text, rating="x")
    assert liked(tmp_path) == 0.4 * ROWS


def test_questions_are_the_last_thing_printed_before_the_command(tmp_path):
    events = written(tmp_path / "events.csv", log(qty=(1, 2), x=("a", "b")))
    output = cli("init", events, "-o", tmp_path / "study.toml").output
    heading, question = output.split("\n\n")[-2].splitlines()[:2]
    assert heading == "The answers to these may change the results:"
    assert question.startswith('  QUESTION    "x": it has')
