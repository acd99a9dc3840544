"""MovieLens (Harper and Konstan, 2015), from a folder in the layout of ml-1m."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipelines.sources.base import InteractionSource, ItemSource, LocalPath
from pipelines.sources.tables.delimited import read_csv
from pipelines.sources.tables.text import utf8_copy
from pipelines.warehouse.database import Database
from recsys.settings import Names


class MovieLensFilms(ItemSource):
    path: LocalPath
    attributes: Names = ("title", "genres")

    def inputs(self) -> list[Path]:
        return [self.path / "movies.dat"]

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        with utf8_copy(self.inputs()[0], "latin-1") as copy:
            rows = read_csv(copy, "::", 3, quote="")
            yield f"select c0 as item_id, c1 as title, split(c2, '|') as genres from {rows}"


class MovieLens(InteractionSource):
    path: LocalPath
    min_rating: float | None = 4

    def inputs(self) -> list[Path]:
        return [self.path / "ratings.dat"]

    def own_items(self) -> MovieLensFilms:
        return MovieLensFilms(source=self.source, path=self.path)

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        with utf8_copy(self.inputs()[0], "latin-1") as copy:
            rows = read_csv(copy, "::", 4, quote="")
            yield f"select c0 as user_id, c1 as item_id, c2::double as rating from {rows}"
