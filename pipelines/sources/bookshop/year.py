"""Spreads the bookshop's sales over a year, and adds re-purchases and prices.

Who buys what is already settled, and nothing here changes it. Times are seconds into the year.
"""

import numpy as np
import polars as pl

from recsys.matrices import Floats, Ints

_START = np.datetime64("2023-01-01", "us")
_DAY = 24 * 60 * 60
_YEAR = 365 * _DAY

_REGULARS = 0.6  # the share of customers who are there from the first day
_STEADY_EVERY = 4  # one book in so many sells evenly; the others surge once, and fade
_GOLDEN_RATIO = (5**0.5 + 1) / 2
_SWAYED = 0.95  # the share of a surging book's buyers who buy it then
_FADE = 30 * _DAY  # a surge peaks after so long, and fades at this pace
_IN_ORDER = 0.8  # the share of customers who read a series in order
_GIFTS = 0.05  # the share of books that people buy again to give away
_AGAIN_AS_GIFT, _AGAIN_AS_REPLACEMENT = 3, 0.03  # further copies for each buyer
_GAP = 90 * _DAY  # the mean time until a further copy
_ON_OFFER, _OFFER_PRICE = 0.15, 0.75


def year_of_orders(
    rng: np.random.Generator, customer: Ints, book: Ints, series: Ints, volume: Ints
) -> pl.DataFrame:
    """Return user_id and item_id, still as numbers, with time and value.

    `customer` and `book` have an entry for each pair; `series` and `volume` for each book.
    """
    books = len(series)
    time = _first_purchases(rng, customer, book, books)
    _put_series_in_order(rng, time, customer, series[book], volume[book])
    repeated, later = _repurchases(rng, time, book, books)
    book = np.append(book, book[repeated])
    return pl.DataFrame(
        {
            "user_id": np.append(customer, customer[repeated]),
            "item_id": book,
            "time": _START + np.append(time, later).astype("timedelta64[s]"),
            "value": _prices_paid(rng, book, books),
        }
    )


def _first_purchases(rng: np.random.Generator, customer: Ints, book: Ints, books: int) -> Ints:
    """Customers buy steadily from their arrival on, except where a book's surge draws them."""
    bought = np.bincount(customer)
    # Those who buy much have been there for long, or December would dwarf the other months.
    lateness = rng.random(len(bought)) ** np.maximum(1, bought / np.median(bought))
    is_regular = rng.random(len(bought)) < _REGULARS
    arrival = np.where(is_regular, 0, lateness * _YEAR).astype(np.int32)[customer]
    time = rng.integers(arrival, _YEAR, dtype=np.int32)

    # Steps of the golden ratio spread the bestsellers' surges out, so every season has its hits.
    rank = np.argsort(np.argsort(-np.bincount(book, minlength=books), kind="stable")) + 1
    start = (rank * _GOLDEN_RATIO % 1 * _YEAR).astype(int)
    is_surging = rank % _STEADY_EVERY > 0
    swayed = np.flatnonzero(is_surging[book] & (rng.random(len(book)) < _SWAYED))
    surge = start[book[swayed]] + rng.gamma(2, _FADE, len(swayed)).astype(int)
    possible = (arrival[swayed] <= surge) & (surge < _YEAR)
    time[swayed[possible]] = surge[possible]
    return time


def _put_series_in_order(
    rng: np.random.Generator, time: Ints, customer: Ints, series: Ints, volume: Ints
) -> None:
    """Within a customer's series, hand the earliest time to the earliest volume, and so on."""
    is_orderly = rng.random(customer.max() + 1) < _IN_ORDER
    rows = np.flatnonzero(is_orderly[customer])
    # One number to sort on is several times as fast as np.lexsort.
    reading = customer[rows].astype(np.int64) * (series.max() + 1) + series[rows]
    by_volume = np.argsort(reading * (volume.max() + 1) + volume[rows])
    rows, reading = rows[by_volume], reading[by_volume]
    reading = np.cumsum(np.diff(reading, prepend=-1) > 0)  # renumbered, so as not to overflow
    time[rows] = np.sort(reading * _YEAR + time[rows]) % _YEAR


def _repurchases(rng: np.random.Generator, time: Ints, book: Ints, books: int) -> tuple[Ints, Ints]:
    """Return the pair that each further copy repeats, and its time."""
    rate = np.where(rng.random(books) < _GIFTS, _AGAIN_AS_GIFT, _AGAIN_AS_REPLACEMENT)
    repeated = np.repeat(np.arange(len(book)), rng.poisson(rate[book]))
    later = time[repeated] + _DAY + rng.exponential(_GAP, len(repeated)).astype(int)
    return repeated[later < _YEAR], later[later < _YEAR]


def _prices_paid(rng: np.random.Generator, book: Ints, books: int) -> Floats:
    price = np.ceil(rng.lognormal(np.log(12), 0.4, books)) - 0.01
    on_offer = rng.random(len(book)) < _ON_OFFER
    return np.where(on_offer, price[book] * _OFFER_PRICE, price[book]).round(2)
