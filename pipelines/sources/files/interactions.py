"""The user's interactions, and the items as those same rows describe them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from pydantic import model_validator

from pipelines.sources.base import Attributes, InteractionSource, ItemSource, Origin
from pipelines.sources.files.base import File, Name, Sql
from pipelines.sources.tables import item_text
from pipelines.sources.tables.expression import Amount, Filter, Weight, is_steady
from pipelines.sources.tables.rows import Rows
from pipelines.sources.tables.spellings import NUMBER, TIME
from pipelines.sources.tables.table import loosely
from pipelines.warehouse.database import Database, identifier
from recsys.errors import Problem

_LEAST_AGREEMENT = 0.5


class InteractionsFile(File, InteractionSource):
    role = "interactions"

    user: Name = "user_id"
    item: Name = "item_id"
    rating: Name | None = None
    time: Name | None = None
    order: Name | None = None
    where: Sql | None = None
    value: Sql | None = None
    weight: Sql | None = None
    target: Sql | None = None
    counted: Sql | None = None
    """No key of this table: the study puts its experiment.where here, to be read with the rest."""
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
    def id_columns(self) -> tuple[str, ...]:
        return self.user, self.item

    @property
    def has_time(self) -> bool:
        return self.time is not None

    @property
    def has_order(self) -> bool:
        return self.order is not None

    @property
    def is_repeatable(self) -> bool:
        expressions = self.where, self.value, self.weight, self.target, self.counted
        return all(map(is_steady, expressions)) and super().is_repeatable

    def own_items(self) -> ItemSource | None:
        if not self.attributes:
            return None
        return ItemsInInteractions.model_construct(file=self, attributes=self.attributes)

    @contextmanager
    def filtered(self, db: Database, *names: str | None) -> Iterator[tuple[Rows, str]]:
        """Yield the rows, and SQL for whether `where` keeps one."""
        where = Filter(db, "interactions.where", self.where, self.time) if self.where else None
        with self.rows(db, self.user, self.item, *names, *(where.columns if where else ())) as rows:
            yield rows, where.sql(rows) if where else "true"

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        expressions = self._expressions(db)
        mentioned = (name for expression in expressions.values() for name in expression.columns)
        with self.filtered(db, self.rating, self.time, self.order, *mentioned) as (rows, selected):
            user, item = rows.ids(self.user, self.item)
            used = f"{selected} and {user} is not null and {item} is not null"
            rating = rows.read(self.rating, NUMBER, used) if self.rating else "null::double"
            time = rows.read(self.time, TIME, used) if self.time else "null::timestamp"
            values = ["user_id", "item_id", f"{rating} as rating", f"{time} as time", "selected"]
            if self.order:
                values.append(f"{rows.read(self.order, NUMBER, used)} as ordinal")
            # A row that is not used may hold anything, so nothing is worked out from it.
            is_used = "selected and user_id is not null and item_id is not null"
            for key, expression in expressions.items():
                otherwise = "false" if isinstance(expression, Filter) else "null"
                values.append(f"if({is_used}, {expression.sql(rows, used)}, {otherwise}) as {key}")
            yield (
                f"select {', '.join(values)} from (select *, {user} as user_id, "
                f"{item} as item_id, {selected} as selected from {rows.sql})"
            )

    def _expressions(self, db: Database) -> dict[str, Amount | Filter]:
        """Return those that are set, by the name of the key and of the column that it gives."""
        kinds: dict[str, type[Amount | Filter]] = {
            "value": Amount,
            "weight": Weight,
            "target": Filter,
            "counted": Filter,
        }
        places = {"counted": "experiment.where"}
        return {
            key: kind(db, places.get(key, f"interactions.{key}"), text, self.time)
            for key, kind in kinds.items()
            if (text := getattr(self, key))
        }


class ItemFilter(Origin):
    """An [items] table with no file of its own: it names the interactions' columns."""

    where: Sql | None = None
    title: Name | None = None


class ItemsInInteractions(ItemSource):
    """One row per item, with the value that its users' rows agree on for each attribute."""

    file: InteractionsFile
    attributes: Attributes = ()
    title: Name | None = None
    where: Sql | None = None
    """An item may be listed if any of its rows that the file's own `where` keeps meets this."""

    def inputs(self) -> list[Path]:
        return self.file.inputs()

    @property
    def is_repeatable(self) -> bool:
        return is_steady(self.where) and self.file.is_repeatable

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        file = self.file
        where = Filter(db, "items.where", self.where, file.time) if self.where else None
        mentioned = where.columns if where else []
        columns = {name: name for name in self.attributes}
        if self.title:
            columns["_title"] = self.title
        with file.filtered(db, *columns.values(), file.time, *mentioned) as (rows, selected):
            user, item = rows.ids(file.user, file.item)
            has_item = f"{selected} and {item} is not null"
            kept = f"(from {rows.sql} where {has_item})"
            used = f"{has_item} and {user} is not null"
            time = rows.read(file.time, TIME, used) if file.time else "null::timestamp"
            values, joins = ["item_id"], []
            for index, (alias, name) in enumerate(columns.items()):
                value = rows.value(name) if rows.is_list(name) else rows.text(name)
                votes = item_text.votes(kept, user, item, value, time)
                self._require_about_items(name, item_text.agreement(db, votes))
                values.append(f"a{index}.value as {identifier(alias)}")
                joins.append(
                    f"left join ({item_text.usual_values(votes)}) a{index} using (item_id)"
                )
            listable = where.sql(rows, has_item) if where else "null"
            items = f"select {item} as item_id, bool_or({listable}) as _listable from {kept}"
            if where:
                values.append("_listable")
            yield f"select {', '.join(values)} from ({items} group by all) {' '.join(joins)}"

    def _require_about_items(self, name: str, agreement: float | None) -> None:
        if agreement is None:
            raise Problem(
                f"{self.file.origin}: too few items have several users to tell whether column "
                f'"{name}" describes the item or the interaction. If the item, use an [items] file'
            )
        if agreement < _LEAST_AGREEMENT:
            raise Problem(
                f'{self.file.origin}: column "{name}" differs between the users of one item, so it '
                "describes the interaction. As content it would carry test pairs to the models; "
                "take it out of interactions.attributes and items.title"
            )
