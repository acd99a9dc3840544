from datetime import datetime, timedelta

import polars as pl
import pytest

from pipelines.sources.bookshop.shop import Shop

PAIR = ["user_id", "item_id"]
WINDOW = timedelta(days=30)
STARTS = [datetime(2024, 1, 1) - windows * WINDOW for windows in (3, 2, 1)]


def test_the_seed_decides_everything():
    one, same, other = Shop(200, 0), Shop(200, 0), Shop(200, 1)
    assert one.catalogue().equals(same.catalogue())
    assert one.sales(50, 900).equals(same.sales(50, 900))
    assert one.orders(50, 900).equals(same.orders(50, 900))
    assert not one.sales(50, 900).equals(other.sales(50, 900))


@pytest.mark.parametrize(("books", "customers", "sales"), [(500, 200, 3000), (5000, 4000, 200_000)])
def test_it_takes_a_size_and_sales_are_long_tailed(books, customers, sales):
    shop = Shop(books, 0)
    sold = shop.sales(customers, sales)
    assert shop.catalogue()["item_id"].n_unique() == books
    assert sold["user_id"].n_unique() == customers
    assert sold.n_unique() == len(sold) == pytest.approx(sales, rel=0.05)
    assert sold["item_id"].value_counts(sort=True)["count"][: books // 5].sum() > len(sold) / 2


@pytest.fixture(scope="module")
def orders():
    return Shop(2000, 0).orders(1500, 45_000)


@pytest.fixture(scope="module")
def first_orders(orders):
    return orders.group_by(PAIR).agg(pl.col("time").min())


@pytest.mark.parametrize(
    ("books", "customers", "sales"), [(50, 1, 1), (55, 300, 9), (500, 99, 3000)]
)
def test_orders_are_the_same_pairs_with_a_time_and_a_price(books, customers, sales):
    shop = Shop(books, 1)
    orders = shop.orders(customers, sales)
    assert set(orders.select(PAIR).rows()) == set(shop.sales(customers, sales).rows())
    assert set(orders["time"].dt.year()) == {2023}
    assert orders["value"].min() > 0


def test_repurchases_are_a_modest_share_and_mostly_of_a_few_books(orders):
    again = orders.filter(~pl.struct(PAIR).is_first_distinct())
    assert 0.05 < len(again) / len(orders) < 0.15
    assert again["item_id"].value_counts(sort=True)["count"][:100].sum() > len(again) * 2 / 3


@pytest.mark.parametrize("start", STARTS)
def test_a_window_has_newcomers_and_follows_recent_sales(first_orders, start):
    def between(since, until):
        return first_orders.filter(pl.col("time").is_between(since, until, closed="left"))

    def caught_by_bestsellers(rows):
        best = rows.group_by("item_id").len().sort("len", "item_id").tail(10)
        return len(window.join(best, on="item_id"))

    window, past = between(start, start + WINDOW), between(datetime(2023, 1, 1), start)
    buyers, known = set(window["user_id"]), set(past["user_id"])
    assert len(buyers & known) > 500
    assert len(buyers - known) > 20
    assert caught_by_bestsellers(between(start - WINDOW / 2, start)) > caught_by_bestsellers(past)


def test_series_tend_to_be_read_in_order(first_orders):
    shop = Shop(2000, 0)
    books = shop.catalogue().select("item_id", series=shop._series, volume=shop._volume)
    read = first_orders.join(books, on="item_id").sort("time")
    is_later_volume = read.select(pl.col("volume").diff().over("user_id", "series") > 0).to_series()
    assert 0.8 < is_later_volume.mean() < 0.95
