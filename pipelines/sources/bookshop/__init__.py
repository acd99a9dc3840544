"""A generated bookshop, for the demo and the benchmarks. No real people, no real books."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import Field, NonNegativeInt

from pipelines.sources.base import InteractionSource, ItemSource, Source
from pipelines.sources.bookshop.shop import Shop
from pipelines.warehouse.database import Database
from recsys.settings import Names


class _Generated(Source):
    note = "Generated data: a made-up bookshop, with no real people or books."
    books: Annotated[int, Field(ge=50, le=10**6)] = 2000
    seed: NonNegativeInt = 0


class Books(_Generated, ItemSource):
    attributes: Names = ("title", "author", "genre", "blurb")

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        with db.viewing(Shop(self.books, self.seed).catalogue()) as books:
            yield f"from {books}"


class Bookshop(_Generated, InteractionSource):
    customers: Annotated[int, Field(ge=1, le=10**7)] = 1500
    sales: Annotated[int, Field(ge=1, le=10**8)] = 45_000

    @property
    def has_time(self) -> bool:
        return True

    def own_items(self) -> Books:
        return Books(source=self.source, books=self.books, seed=self.seed)

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        with db.viewing(Shop(self.books, self.seed).orders(self.customers, self.sales)) as rows:
            yield f"from {rows}"
