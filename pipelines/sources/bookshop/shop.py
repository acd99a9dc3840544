"""Generates the bookshop's books and sales.

A customer follows a few series, which show in the text, and belongs to a book club, which does
not. So content finds the next book of a little-read series, and collaborative filtering finds the
club's favourites.
"""

from itertools import product
from random import Random

import numpy as np
import polars as pl

from pipelines.sources.bookshop import words
from pipelines.sources.bookshop.year import year_of_orders
from recsys.matrices import Floats, Ints

_SERIES_LENGTH = 10
_SALES_PER_SERIES = 12  # a customer follows one more series for each of so many purchases
_REASONS = {"series": 0.3, "club": 0.45, "fame": 0.25}
_DRAWS = 12  # a customer buys a book once, so repeats are drawn again


class Shop:
    def __init__(self, books: int, seed: int, steepness: float = 1) -> None:
        """A `steepness` of 2.5 gives bestsellers about the share that they have in MovieLens."""
        self._seed, self._steepness = seed, steepness
        rng = np.random.default_rng([seed, 0])
        self._series, self._volume = np.divmod(rng.permutation(books), _SERIES_LENGTH)
        self._club = rng.permutation(books) % round(books**0.5 / 3)
        self._fame = (rng.permutation(books) * 200 / books / steepness + 1) ** -steepness

    def catalogue(self) -> pl.DataFrame:
        """Return item_id, title, author, genre and blurb."""
        rng = Random(self._seed)
        stems = ["".join(parts) for parts in product(words.NAME_STARTS, words.NAME_MIDDLES)]

        def person() -> str:
            surname = rng.choice(stems) + rng.choice(words.SURNAME_ENDS)
            return f"{rng.choice(words.FIRST_NAMES)} {surname}"

        def series() -> tuple[words.Genre, list[str], dict[str, str]]:
            genre = rng.choice(words.GENRES)
            place = rng.choice(stems) + rng.choice(words.PLACE_ENDS)
            return genre, [person(), person()], {"place": place, "name": person()}

        all_series = [series() for _ in range(self._series.max() + 1)]
        books = []
        for genre, authors, cast in (all_series[index] for index in self._series):
            plot = cast | _plot(rng, genre)
            title = rng.choice(words.TITLES).format_map(plot)
            opening = rng.choice(words.BLURBS).format_map(plot)
            ending = rng.choice(words.ENDINGS).format_map(_plot(rng, genre)).capitalize()
            books.append((title, rng.choice(authors), genre.name, f"{opening} {ending}"))
        text = pl.DataFrame(books, ["title", "author", "genre", "blurb"], orient="row")
        return text.select(_ids("b", pl.int_range(pl.len())).alias("item_id"), pl.all())

    def sales(self, customers: int, sales: int) -> pl.DataFrame:
        """Return nearly `sales` distinct (user_id, item_id) pairs, long-tailed on both sides."""
        customer, book = self._pairs(customers, sales)
        return _with_ids(pl.DataFrame({"user_id": customer, "item_id": book}))

    def orders(self, customers: int, sales: int) -> pl.DataFrame:
        """Return the same pairs with a `time` and a `value`, and more rows for re-purchases."""
        rng = np.random.default_rng([self._seed, 2])
        customer, book = self._pairs(customers, sales)
        return _with_ids(year_of_orders(rng, customer, book, self._series, self._volume))

    def _pairs(self, customers: int, sales: int) -> tuple[Ints, Ints]:
        rng = np.random.default_rng([self._seed, 1])
        books = len(self._series)
        appetite = rng.lognormal(sigma=0.8, size=customers)
        wanted = np.clip(np.round(appetite * sales / appetite.sum()), 1, books // 2).astype(int)
        club = rng.integers(self._club.max() + 1, size=customers)
        followed = wanted // _SALES_PER_SERIES + 1
        first_followed = followed.cumsum() - followed
        appeal = np.bincount(self._series, self._fame) ** (1 - 1 / self._steepness)
        series = rng.choice(len(appeal), followed.sum(), p=appeal / appeal.sum())

        pairs = np.empty(0, np.int64)
        for _ in range(_DRAWS):
            missing = wanted - np.bincount(pairs // books, minlength=customers)
            drawn = [pairs]
            for reason, counts in zip(
                _REASONS, rng.multinomial(missing, list(_REASONS.values())).T, strict=True
            ):
                buyers = np.repeat(np.arange(customers), counts)
                if reason == "series":
                    picks = series[first_followed[buyers] + rng.integers(followed[buyers])]
                    bought = _draw(rng, self._series, self._fame**0.3, picks)
                elif reason == "club":
                    bought = _draw(rng, self._club, self._fame, club[buyers])
                else:
                    bought = _draw(rng, np.zeros(books, int), self._fame, np.zeros_like(buyers))
                drawn.append(buyers * books + bought)
            pairs = pl.Series(np.concatenate(drawn)).sort().unique(maintain_order=True).to_numpy()
        return (pairs // books).astype(np.int32), (pairs % books).astype(np.int32)


def _plot(rng: Random, genre: words.Genre) -> dict[str, str]:
    nouns = {
        "hero": rng.choice(genre.heroes),
        "thing": rng.choice(genre.things),
        "trouble": rng.choice(genre.troubles),
    }
    capitals = {key.title(): noun.title() for key, noun in nouns.items()}
    return nouns | capitals | {"mood": rng.choice(words.MOODS)}


def _draw(rng: np.random.Generator, group: Ints, weight: Floats, picks: Ints) -> Ints:
    """Draw one book, by weight, from each of the picked groups."""
    order = np.argsort(group, kind="stable")
    totals = np.bincount(group, weight)
    points = (totals.cumsum() - totals)[picks] + rng.random(len(picks)) * totals[picks]
    return order.take(np.searchsorted(weight[order].cumsum()[:-1], points))


def _with_ids(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(
        user_id=_ids("c", pl.col("user_id")), item_id=_ids("b", pl.col("item_id"))
    )


def _ids(prefix: str, number: pl.Expr) -> pl.Expr:
    return pl.concat_str(pl.lit(prefix), number + 1)
