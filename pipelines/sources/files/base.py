"""What every file or query of the user's has: where its rows are, and how to open them."""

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

from pipelines.sources.base import LocalPath
from pipelines.sources.queries.over_files import files_of, layout_of, query_table
from pipelines.sources.queries.parsed import ParsedQuery, Reference
from pipelines.sources.queries.postgres import ServerQuery, server_table
from pipelines.sources.tables import is_database, limits, open_tables
from pipelines.sources.tables.expression import is_steady
from pipelines.sources.tables.layout import Layout
from pipelines.sources.tables.paths import matching_files
from pipelines.sources.tables.rows import Rows
from pipelines.sources.tables.stack import stacked
from pipelines.sources.tables.table import InputTable
from pipelines.warehouse.database import Database
from recsys.errors import Problem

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
        return [key for key in super().key_names() if key != "counted"]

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
    def tables(self, db: Database, wanted: Sequence[str]) -> Iterator[list[InputTable]]:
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

    def _suggest_a_join(self, table: InputTable) -> None:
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
