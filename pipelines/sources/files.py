"""The user's own files."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from pipelines.sources.base import Attributes, InteractionSource, ItemSource, LocalPath
from pipelines.sources.tables import item_text, open_tables
from pipelines.sources.tables.layout import Layout
from pipelines.sources.tables.paths import matching_files
from pipelines.sources.tables.rows import Rows
from pipelines.sources.tables.spellings import NUMBER, TIME
from pipelines.sources.tables.table import Table, loosely
from pipelines.sources.tables.where import Where
from pipelines.warehouse.database import Database, identifier
from recsys.errors import Problem

_LEAST_AGREEMENT = 0.5


class File(Layout):
    path: LocalPath

    def inputs(self) -> list[Path]:
        return matching_files(self.path)

    @contextmanager
    def tables(self, db: Database, wanted: Sequence[str]) -> Iterator[list[Table]]:
        with ExitStack() as stack:
            files = (open_tables(db, path, self, wanted) for path in self.inputs())
            yield [table for file in files for table in stack.enter_context(file)]

    @contextmanager
    def rows(self, db: Database, *names: str | None) -> Iterator[Rows]:
        wanted = list(dict.fromkeys(filter(None, names)))
        with self.tables(db, wanted) as tables:
            yield Rows(db, tables, wanted, self)


Name = Annotated[str, Field(min_length=1)]


class InteractionsFile(File, InteractionSource):
    user: Name = "user_id"
    item: Name = "item_id"
    rating: Name | None = None
    time: Name | None = None
    where: Annotated[str, Field(min_length=1, max_length=100_000)] | None = None
    attributes: Attributes | None = None
    """Columns that describe the item, to serve as content."""

    @model_validator(mode="after")
    def _columns_make_sense(self) -> Self:
        if self.min_rating is not None and self.rating is None:
            raise ValueError("min_rating needs rating, the name of the column to compare with it")
        if loosely(self.user) == loosely(self.item):
            raise ValueError(f'user and item both name the column "{self.user}"')
        return self

    @property
    def has_time(self) -> bool:
        return self.time is not None

    def own_items(self) -> ItemSource | None:
        if not self.attributes:
            return None
        return ItemsInInteractions.model_construct(file=self, attributes=self.attributes)

    @contextmanager
    def filtered(self, db: Database, *names: str | None) -> Iterator[tuple[Rows, str]]:
        """Yield the rows, and SQL for whether `where` keeps one."""
        where = Where(db, self.where, self.time) if self.where else None
        with self.rows(db, self.user, self.item, *names, *(where.columns if where else ())) as rows:
            yield rows, where.sql(rows) if where else "true"

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        with self.filtered(db, self.rating, self.time) as (rows, selected):
            user, item = rows.ids(self.user, self.item)
            used = f"{selected} and {user} is not null and {item} is not null"
            rating = rows.read(self.rating, NUMBER, used) if self.rating else "null::double"
            time = rows.read(self.time, TIME, used) if self.time else "null::timestamp"
            yield (
                f"select {user} as user_id, {item} as item_id, {rating} as rating, "
                f"{time} as time, {selected} as selected from {rows.sql}"
            )


class ItemsFile(File, ItemSource):
    id: Name = "item_id"
    released: Name | None = None

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        with self.rows(db, self.id, *self.attributes, self.released) as rows:
            (item,) = rows.ids(self.id)
            values = [f"{rows.value(name)} as {identifier(name)}" for name in self.attributes]
            if self.released:
                values.append(
                    f"{rows.read(self.released, TIME, f'{item} is not null')} as _released"
                )
            yield f"select {item} as item_id, {', '.join(values)} from {rows.sql}"


class ItemsInInteractions(ItemSource):
    """One row per item, with the value that its users' rows agree on for each attribute."""

    file: InteractionsFile

    def inputs(self) -> list[Path]:
        return self.file.inputs()

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        with self.file.filtered(db, *self.attributes, self.file.time) as (rows, selected):
            kept = f"(from {rows.sql} where {selected})"
            user, item = rows.text(self.file.user), rows.text(self.file.item)
            used = f"{selected} and {user} is not null and {item} is not null"
            time = rows.read(self.file.time, TIME, used) if self.file.time else "null::timestamp"
            values, joins = [], []
            for index, name in enumerate(self.attributes):
                value = rows.value(name) if rows.is_list(name) else rows.text(name)
                votes = item_text.votes(kept, user, item, value, time)
                self._require_about_items(name, item_text.agreement(db, votes))
                values.append(f"a{index}.value as {identifier(name)}")
                joins.append(
                    f"left join ({item_text.usual_values(votes)}) a{index} using (item_id)"
                )
            items = f"select distinct {item} as item_id from {kept} where item_id is not null"
            yield f"select item_id, {', '.join(values)} from ({items}) {' '.join(joins)}"

    def _require_about_items(self, name: str, agreement: float | None) -> None:
        if agreement is None:
            raise Problem(
                f"{self.file.path}: too few items have several users to tell whether column "
                f'"{name}" describes the item or the interaction. If the item, use an [items] file'
            )
        if agreement < _LEAST_AGREEMENT:
            raise Problem(
                f'{self.file.path}: column "{name}" differs between the users of one item, so it '
                "describes the interaction. As content it would carry test pairs to the models; "
                "take it out of interactions.attributes"
            )
