"""What init makes of the values: the split, the filter, the scale and the content."""

from functools import partial

import pytest

from pipelines.init import protocol, sampling
from recsys.errors import Problem
from tests.inputs.drafting import drafted
from tests.inputs.reading import interactions, written
from tests.inputs.test_init import PLAIN, catalogue, table

REGULARS = table("user,item,date", "{u},{i},{day}")


@pytest.fixture
def draft(tmp_path):
    return partial(drafted, tmp_path)


def test_time_is_the_split_where_it_tests_most_users_or_many(draft, monkeypatch):
    assert draft(REGULARS)["protocol"] == {"split": "time", "window_days": 7, "folds": 3}
    lapsed = REGULARS + table("", "old{u},{i},2026-01-0{n}", users=30, each=2)
    study = draft(lapsed)
    assert study["protocol"] == {"split": "last"}
    assert "That tests about 50 of the 50 users" in study["comments"]
    assert "other users' futures" in study["comments"]
    assert "would test only about 20 users" in study["comments"]
    monkeypatch.setattr(protocol, "_FEWEST_USERS", 20)
    assert draft(lapsed)["protocol"]["split"] == "time"


def test_a_closure_leaves_fewer_windows_rather_than_an_empty_one(draft):
    days = [1, 1, 1, 1, 16, 30]
    rows = (
        f"{user},{(user + turn) % 25},2026-03-{day:02}\n"
        for user in range(100)
        for turn, day in enumerate(days)
    )
    assert draft("user,item,date\n" + "".join(rows))["protocol"] == {
        "split": "time",
        "window_days": 14,
        "folds": 1,
    }


def test_dated_data_is_split_at_random_only_if_no_users_dates_differ(draft):
    visits = table("user,item,date,step", "{u},{i},20{u:02}-01-01,{n}")
    study = draft(visits, rating="")
    assert study["protocol"] == {"split": "given", "hidden": 5, "min_train": 5, "folds": 3}
    assert "no last one to hide" in study["comments"]
    assert draft(visits, order="STEP")["protocol"] == {"split": "last"}


def test_an_order_serves_where_there_are_no_dates(draft):
    study = draft(table("user,item,step", "{u},{i},{n}"), order="step")
    assert (study["interactions"]["order"], study["protocol"]) == ("step", {"split": "last"})


def test_repeats_are_mentioned_where_users_buy_again(draft):
    assert "repeats" not in draft(REGULARS + REGULARS)["comments"]
    assert "repeats = true" in draft(table("user,item,date", "{u},{n},{day}"))["comments"]


def test_a_stray_date_is_dropped_and_later_rows_are_not(draft, tmp_path):
    typo = REGULARS + "3,4,2062-03-01 10:00\n"
    study = draft(typo)
    assert study["protocol"] == draft(REGULARS)["protocol"]
    assert '2062-03-01 (user "3", item "4")' in study["comments"]
    later = written(tmp_path / "later.csv", "user_id,item_id,date\n3,4,2062-03-01\n3,4,2027-01-01")
    assert interactions(later, "selected", where=study["interactions"]["where"]) == [
        (False,),
        (True,),
    ]
    with pytest.raises(Problem, match="1 row is dated long after"):
        draft(typo, where="date > '2020-01-01'")


@pytest.mark.parametrize("returned", ["-1", "(1)", "1-", "\u22121", "\u20131.0"])
def test_returns_are_dropped_however_they_are_spelled(draft, returned):
    study = draft(table("user,item,qty", "{u},{i},1") + f"1,1,{returned}\n")
    assert study["interactions"]["where"] == '"qty" > 0'


def test_a_quantity_that_cannot_be_read_is_named(draft):
    assert '"1 CR"' in draft(table("user,item,qty", "{u},{i},1") + "1,1,1 CR\n")["comments"]


@pytest.mark.parametrize("total", ["Total,,3290", ",,3290\n,,3290", "Total,240,3290"])
def test_a_row_of_totals_does_not_set_the_scale(draft, total):
    study = draft(table("user,item,rating", "{u},{i},{n}") + total)
    assert study["interactions"]["min_rating"] == 4


def test_rows_past_the_sample_count_as_much_as_the_first(draft, monkeypatch):
    monkeypatch.setattr(sampling, "_CELLS", 100)
    early = table("user,item,rating,qty", "{u},{i},,1", users=3)
    late = table("", "late{u},{i},{n},1") + table("", "guest,{i},5,1", users=2) + "1,1,5,-1\n"
    found = draft(early + late)["interactions"]
    assert (found["min_rating"], found["where"]) == (4, """"qty" > 0 and "user" != 'guest'""")


def test_a_wide_file_is_known_by_its_last_columns_too(draft, monkeypatch):
    monkeypatch.setattr(sampling, "_COLUMNS", 2)
    study = draft(table("a,b,c,d,user,item", "1,1,1,1,{u},{i}"))
    assert study["interactions"]["item"] == "item"
    assert "2 columns of this wide file were not looked at" in study["comments"]


@pytest.mark.parametrize("title", ["किताब पानी {i}", "รองเท้า{i}คู่", "ケース{i}インチ", "{i}号电池"])
def test_words_in_any_script_are_content(draft, title):
    study = draft(PLAIN, catalogue("item,title", "{i}," + title))
    assert study["items"]["attributes"] == ["title"]


def test_a_measure_is_no_title(draft):
    rows = (f"{i},{i * 7 % 20}.5 kg" for i in range(25))
    items = draft(PLAIN, "\n".join(["item,weight", *rows]))["items"]
    assert (items["attributes"], items.get("title")) == (["weight"], None)


def test_a_column_that_lists_an_items_users_is_left_out(draft):
    events = table("user,item", "u{u},{i}", users=25, each=3)
    fans = {item: [(item - 3 * turn) % 25 for turn in range(3)] for item in range(25)}
    rows = (f"{i},Mug {i},club {' '.join(f'U{u}' for u in users)}" for i, users in fans.items())
    study = draft(events, "\n".join(["item,title,circle", *rows]))
    assert study["items"]["attributes"] == ["title"]
    assert "own users" in study["fates"]["circle"]
