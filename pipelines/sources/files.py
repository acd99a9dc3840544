"""The user's own files."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from pipelines.sources.base import Attributes, InteractionSource, ItemSource, LocalPath, Origin
from pipelines.sources.queries.over_files import files_of, layout_of, query_table
from pipelines.sources.queries.parsed import ParsedQuery, Reference
from pipelines.sources.queries.postgres import ServerQuery, server_table
from pipelines.sources.tables import is_database, item_text, limits, open_tables
from pipelines.sources.tables.expression import Amount, Filter, Weight, is_steady
from pipelines.sources.tables.layout import Layout
from pipelines.sources.tables.paths import matching_files
from pipelines.sources.tables.rows import Rows
from pipelines.sources.tables.spellings import NUMBER, TIME
from pipelines.sources.tables.stack import stacked
from pipelines.sources.tables.table import Table, loosely
from pipelines.warehouse.database import Database, identifier
from recsys.errors import Problem
from recsys.settings import require_known

_LEAST_AGREEMENT = 0.5

Name = Annotated[str, Field(min_length=1)]
Sql = Annotated[str, Field(min_length=1, max_length=limits.EXPRESSION)]


class File(Layout):
    """Rows from files, or from a query. `tables` and `rows` read either in the same way.

    For a query: `File.model_validate({"query": ..., "database": ...}, context={"folder": ...})`.
    """

    model_config = ConfigDict(serialize_by_alias=True)

    path: LocalPath | None = None
    select: Sql | None = Field(default=None, alias="query")  # a source has a method named query
    database: str | None = None
    """The environment variable that holds a PostgreSQL server's URL."""
    role: ClassVar[str] = ""
    """Its table in the study file."""
    _folder: Path = PrivateAttr(default_factory=Path)

    @classmethod
    def key_names(cls) -> list[str]:
        keys = (field.alias or name for name, field in cls.model_fields.items())
        return [key for key in keys if key != "counted"]

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            require_known("key", key, cls.key_names())
        return given

    @field_validator("path", mode="before")
    @classmethod
    def _is_no_server(cls, path: Any) -> Any:
        if re.match(r"postgres[\w+]*:/", str(path)):
            raise ValueError("it names files. To read from PostgreSQL, set query and database")
        return path

    @field_validator("database")
    @classmethod
    def _is_a_variable(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise ValueError(
                'it must be the name of an environment variable, such as "SHOP_DATABASE". Put '
                "the URL in that variable, so that its password stays out of files"
            )
        return name

    @model_validator(mode="after")
    def _has_one_origin(self, info: ValidationInfo) -> Self:
        self._folder = (info.context or {}).get("folder", self._folder)
        if self.database and not self.select:
            raise ValueError("database needs query, the SELECT to run on it, in place of path")
        if self.path and self.select:
            raise ValueError("set path or query, not both; a query names its own files")
        if not (self.path or self.select):
            raise ValueError("path is missing. Name a file, or give a SELECT as query")
        try:
            for reference in self._references:
                layout_of(reference, self)
        except Problem as problem:
            raise ValueError(f"query cannot be run: {problem}") from problem
        return self

    @property
    def origin(self) -> str:
        """As messages name it."""
        if self.path:
            return str(self.path)
        return f"{self.role}.query" if self.role else "the query"

    def inputs(self) -> list[Path]:
        if self.path:
            return matching_files(self.path)
        files = (file for reference in self._references for file in files_of(reference))
        return list(dict.fromkeys(files))

    def server_queries(self) -> list[ServerQuery]:
        if self.path or not (self.database and self.select):
            return []
        return [ServerQuery(self.origin, self.database, self.select)]

    @property
    def is_repeatable(self) -> bool:
        """A DuckDB file's bytes say nothing of its log, or of the files behind its views."""
        if self.server_queries() or any(map(is_database, self.inputs())):
            return False
        return is_steady(self.select)

    @property
    def id_columns(self) -> tuple[str, ...]:
        return ()

    @contextmanager
    def tables(self, db: Database, wanted: Sequence[str]) -> Iterator[list[Table]]:
        with ExitStack() as stack:
            if queries := self.server_queries():
                yield [server_table(db, query) for query in queries]
            elif parsed := self._parsed():
                table = query_table(db, self.origin, parsed, self, wanted, self.id_columns)
                yield [stack.enter_context(table)]
            else:
                files = (open_tables(db, path, self, wanted) for path in self.inputs())
                yield [table for file in files for table in stack.enter_context(file)]

    @contextmanager
    def rows(self, db: Database, *names: str | None) -> Iterator[Rows]:
        wanted = list(dict.fromkeys(filter(None, names)))
        with self.tables(db, wanted) as tables:
            self._suggest_a_join(tables[0])
            with stacked(db, tables, wanted) as sql:
                yield Rows(db, tables, wanted, self, sql, self.id_columns)

    def _suggest_a_join(self, table: Table) -> None:
        """A file with users but no items, or the reverse, is often half of an export."""
        absent = [name for name in self.id_columns if not table.has(name)]
        if self.path and 0 < len(absent) < len(self.id_columns):
            raise Problem(
                f"{table.lacks(absent[0])}. If another file has it, join the two with "
                f"{self.role}.query in place of path"
            )

    def _parsed(self) -> ParsedQuery | None:
        """Return its query, if that is over files. A split's own file takes a query's place."""
        if self.path or self.database or not self.select:
            return None
        return ParsedQuery(self.select, self._folder)

    @property
    def _references(self) -> list[Reference]:
        parsed = self._parsed()
        return list(parsed.references.values()) if parsed else []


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
    def has_weight(self) -> bool:
        return self.weight is not None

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
