"""The user's own files."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from pipelines.sources.base import InteractionSource, ItemSource, LocalPath, Source
from pipelines.sources.tables import open_table
from pipelines.warehouse.database import Database, identifier


def _codec(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError as error:
        raise ValueError(f'unknown encoding "{encoding}"; try "cp1252" or "utf-16"') from error
    name = codecs.lookup(encoding).name
    return "utf-8-sig" if name == "utf-8" else name  # with or without a byte order mark


class _File(Source):
    path: LocalPath
    encoding: Annotated[str, AfterValidator(_codec)] = "utf-8-sig"

    def inputs(self) -> list[Path]:
        return [self.path]


class InteractionsFile(_File, InteractionSource):
    user: str = "user_id"
    item: str = "item_id"
    rating: str | None = None

    @model_validator(mode="after")
    def _columns_make_sense(self) -> Self:
        if self.min_rating is not None and self.rating is None:
            raise ValueError("min_rating needs rating, the name of the column to compare with it")
        if self.user.casefold() == self.item.casefold():
            raise ValueError(f'user and item both name the column "{self.user}"')
        return self

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        wanted = [name for name in (self.user, self.item, self.rating) if name]
        with open_table(db, self.path, self.encoding, wanted) as table:
            rating = table.number(self.rating) if self.rating else "null::double"
            yield (
                f"select {table.id(self.user)} as user_id, {table.id(self.item)} as item_id, "
                f"{rating} as rating from {table.rows}"
            )


class ItemsFile(_File, ItemSource):
    id: str = "item_id"

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        with open_table(db, self.path, self.encoding, [self.id, *self.attributes]) as table:
            content = (f"{table.column(name)} as {identifier(name)}" for name in self.attributes)
            yield f"select {table.id(self.id)} as item_id, {', '.join(content)} from {table.rows}"
