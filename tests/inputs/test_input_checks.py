"""The checks for content that names users, and for stray dates."""

import json
import random
from datetime import datetime, timedelta

import polars as pl
import pytest

from pipelines.init.checks import findings
from pipelines.warehouse.database import Database


def found_by(check, **tables):
    with Database() as db:
        for name, rows in tables.items():
            with db.viewing(pl.DataFrame(rows)) as frame:
                db.run(f"create table {name} as from {frame}")
        return findings(db, check)


def leaks(describe, spelling="{}", density=0.05):
    """`describe` is given an item's number and its users' ids, and returns its text."""
    chance = random.Random(0)
    users = [spelling.format(number) for number in range(200)]
    fans = {item: [user for user in users if chance.random() < density] for item in range(80)}
    return found_by(
        "content_names_no_users",
        interactions=[{"user_id": user, "item_id": f"P{i}"} for i in fans for user in fans[i]],
        items=[{"item_id": f"P{i}", "a": "Mug", 'b"c': describe(i, fans[i])} for i in fans],
    )


@pytest.mark.parametrize("spelling", ["{}", "Ann.{}@example.com", "c-{:04}"])
@pytest.mark.parametrize(
    "describe",
    [
        lambda _, fans: "|".join(fans).upper(),
        lambda _, fans: fans,
        lambda _, fans: json.dumps([{"id": fan} for fan in fans]),
        lambda item, fans: (
            f"Size {item + 1}, {item + 50} cm, as chosen by {fans[item % len(fans)]}"
        ),
        lambda item, fans: ";".join(fans) if item < 5 else None,
    ],
    ids=["joined", "list", "json", "one user", "few items"],
)
def test_an_attribute_that_names_its_items_users_is_found(describe, spelling):
    (found,) = leaks(describe, spelling)
    assert found["attribute"] == 'b"c'
    assert "example.com" not in found["problem"]


def test_with_leading_zeros_too():
    assert leaks(lambda _, fans: [fan.zfill(6) for fan in fans])


def test_in_dense_data_too():
    assert leaks(lambda _, fans: fans, density=0.7)


@pytest.mark.parametrize("density", [0.02, 0.4, 0.95])
def test_numbers_in_titles_name_nobody(density):
    assert not leaks(lambda item, _: f"Volume 2 of {item}: {7 * item % 200} pages", density=density)


def test_items_with_no_attributes_name_nobody():
    tables = {"items": [{"item_id": "i"}], "interactions": [{"user_id": "i", "item_id": "i"}]}
    assert not found_by("content_names_no_users", **tables)


def strays(*later, selected=True):
    """After 200 days of trading come the rows `later`, each a user and a number of days."""
    usual = [(user, day) for day in range(200) for user in range(5)]
    rows = [
        {"user_id": f"u{user}", "item_id": "i", "time": datetime(2026, 1, 1) + timedelta(day)}
        | {"selected": selected or day < 200}
        for user, day in [*usual, *later]
    ]
    return found_by("no_stray_dates", raw_interactions=rows, protocol=[{"ordered_by": "time"}])


@pytest.mark.parametrize(
    "later",
    [[(1, 13_000)], [(1, 400)] * 20, [(1, 500), (2, 9000)], [(user, 9000) for user in range(30)]],
    ids=["a typo", "one order", "two typos", "a default date"],
)
def test_rows_far_after_the_others_are_all_named(later):
    (found,) = strays((1, -9000), *later)
    assert found["stray_rows"] == len(later)
    assert "which end on 2026-07-19" in found["problem"]
    assert '(user "u1", item "i")' in found["problem"]
    assert not strays(*later, selected=False)


@pytest.mark.parametrize(
    "later",
    [[(1, 230)], [(user, 400) for user in range(10)], [(1, day) for day in range(400, 500)]],
    ids=["a holiday", "a reopening", "a new season"],
)
def test_a_pause_in_trading_is_not_a_stray_date(later):
    assert not strays(*later)
