"""Which of a catalogue's numbers, codes and flags init takes as content."""

import numpy as np
import polars as pl
import pytest

from tests.inputs import drafting

ITEMS = 120
ROW = np.arange(ITEMS)
RNG = np.random.default_rng(0)
USERS = RNG.permutation(ITEMS) // 4 + 3  # how many chose each item
STARS = RNG.integers(1, 6, ITEMS)
PRICES = [f"${price:,.2f}" for price in RNG.lognormal(5, 1.5, ITEMS)]
COUNTS = RNG.integers(0, 40, ITEMS)  # unrelated to the interactions
GENRES = {name: RNG.integers(2, size=ITEMS) for name in ("Action", "Comedy", "Film-Noir")}


def drafted(folder, columns):
    """Return the attributes, and what became of each column."""
    rng = np.random.default_rng(1)
    events = [
        (f"u{user}", f"i{item}", STARS[item])
        for item in ROW
        for user in rng.choice(60, USERS[item], replace=False)
    ]
    pairs = pl.DataFrame(events, ["user", "item", "rating"], orient="row")
    items = pl.DataFrame({"item": [f"i{item}" for item in ROW], **columns})
    study = drafting.drafted(folder, pairs.write_csv(), items.write_csv())
    return study["items"]["attributes"], study["fates"]


def test_measures_categories_and_flags_are_content(tmp_path):
    columns = GENRES | {
        "Unit Price": PRICES,
        "releaseYear": 1980 + COUNTS,
        "weight": [f"{count / 4} kg" if count else "n/a" for count in COUNTS],
        "brand_id": COUNTS,
        "genre_ids": [f"{count % 7}|{10 + count % 5}" for count in COUNTS],
        "fit": ["SML"[count % 3] for count in COUNTS],
        "shelf": [f"c{count}" for count in COUNTS],
        "organic": ["yes" if count % 3 else None for count in COUNTS],
    }
    attributes, fates = drafted(tmp_path, columns)
    assert attributes == list(columns)
    assert {fates[name] for name in columns} == {"attributes"}


@pytest.mark.parametrize(
    ("reason", "columns"),
    [
        (
            "may record what users did",
            dict.fromkeys(["avg_rating", "salesRank", "units_sold", "stock", "page_views"], COUNTS)
            | {"in_stock": COUNTS % 2, "stars": [f"{count % 5} out of 5" for count in COUNTS]},
        ),
        (
            "follows the items' number of users or mean rating",
            {
                "weight": USERS * 10 + COUNTS,
                "size": 1000 / USERS,
                "level": STARS + COUNTS / 40,
                "pick": USERS >= 31,
                "class": ["CBA"[users // 12] for users in USERS],
                "note": [f"{users} sold" for users in USERS],
            },
        ),
        (
            "an id, a ",
            {
                "Lagerbestand": COUNTS,
                "page": ROW + 1,
                "price_id": COUNTS,
                "ean": 4006381333931 + COUNTS,
                "year": 20240101 + COUNTS % 28,
                "listed": [f"2024-01-{1 + count % 28:02}" for count in COUNTS],
                "ref": [f"x{row}" for row in ROW],
                "brand_url": [f"https://example.com/{count}" for count in COUNTS],
                "near": [f"i{count} i{count + 1}" for count in COUNTS],
            },
        ),
    ],
    ids=["by name", "by value", "in doubt"],
)
def test_other_numbers_are_left_out_and_named(tmp_path, reason, columns):
    attributes, fates = drafted(tmp_path, {"price": PRICES} | columns)
    assert attributes == ["price"]
    assert [name for name in columns if reason not in fates[name]] == []


def test_a_column_that_never_says_yes_is_not_content(tmp_path):
    columns = {"signed": ["no", None] * (ITEMS // 2), "boxed": ["n/a", "-"] * (ITEMS // 2)}
    attributes, fates = drafted(tmp_path, {"price": PRICES} | columns)
    assert attributes == ["price"]
    assert {fates[name] for name in columns} == {"left out: the same for every item"}


def test_of_two_names_that_differ_in_case_the_first_is_content(tmp_path):
    attributes, fates = drafted(tmp_path, {"Price": PRICES, "price": PRICES[::-1]})
    assert attributes == ["Price"]
    assert "repeated" in fates["price"]


def test_a_popular_category_is_content(tmp_path):
    mostly_popular = USERS + COUNTS / 2 > 35
    attributes, fates = drafted(tmp_path, GENRES | {"Drama": mostly_popular.astype(int)})
    assert attributes == [*GENRES, "Drama"]
    assert "popular" in fates["Drama"]
    shelf = np.where(USERS >= 28, 0, 1 + COUNTS % 3)  # the first has all the best sellers
    shelves = {f"shelf {number}": (shelf == number).astype(int) for number in range(4)}
    assert drafted(tmp_path, shelves | {"pick": USERS >= 31})[0] == list(shelves)


def test_flags_and_a_price_alone_give_a_study_that_recommends(project):
    assert drafted(project.folder, GENRES | {"price": PRICES})[0] == [*GENRES, "price"]
    assert project.built("lists_sup", "select count(*) from lists_sup")[0][0] > 0
