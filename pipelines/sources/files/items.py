"""The user's items, from a file or query of their own."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from pydantic import model_validator

from pipelines.sources.base import Attributes, ItemSource
from pipelines.sources.files.base import File, Name, Sql
from pipelines.sources.tables.expression import Filter, is_steady
from pipelines.sources.tables.spellings import TIME
from pipelines.warehouse.database import Database, identifier


class ItemsFile(File, ItemSource):
    role = "items"

    id: Name = "item_id"
    attributes: Attributes = ()
    title: Name | None = None
    released: Name | None = None
    where: Sql | None = None

    @model_validator(mode="after")
    def _has_a_use(self) -> Self:
        if not (self.attributes or self.where or self.title):
            raise ValueError(
                "attributes is missing. Name the columns of content, or say with where which "
                "items may be listed"
            )
        return self

    @property
    def id_columns(self) -> tuple[str, ...]:
        return (self.id,)

    @property
    def is_repeatable(self) -> bool:
        return is_steady(self.where) and super().is_repeatable

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        where = Filter(db, "items.where", self.where, self.released) if self.where else None
        mentioned = where.columns if where else []
        named = self.id, *self.attributes, self.title, self.released
        with self.rows(db, *named, *mentioned) as rows:
            (item,) = rows.ids(self.id)
            used = f"{item} is not null"
            values = [f"{rows.value(name)} as {identifier(name)}" for name in self.attributes]
            if self.title:
                values.append(f"{rows.text(self.title)} as _title")
            if self.released:
                values.append(f"{rows.read(self.released, TIME, used)} as _released")
            if where:
                values.append(f"if({used}, {where.sql(rows, used)}, false) as _listable")
            yield f"select {item} as item_id, {', '.join(values)} from {rows.sql}"
