"""The first rows of a user's file, from which its columns are recognised."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from pipelines.init import names
from pipelines.sources.files import File
from pipelines.sources.tables.layout import Layout, NeedsSetting
from pipelines.sources.tables.rows import Rows
from pipelines.sources.tables.stack import stacked
from pipelines.sources.tables.table import Table
from pipelines.warehouse.database import Database
from recsys.errors import Problem
from recsys.settings import Settings, quoted

S = TypeVar("S", bound=Settings)

_CELLS = 2_000_000
_NAMING_KEYS = ("user", "item", "id", "rating", "time", "released")


@dataclass(frozen=True)
class Upload:
    """A file, and the keys that the user has given for it."""

    table: str
    """Of the study file: interactions or items."""
    path: Path
    given: Mapping[str, Any]

    def flag(self, key: str) -> str:
        prefix = "items-" * (self.table == "items" and key in (*Layout.model_fields, "id"))
        return f"--{prefix}{key.replace('_', '-')}"

    @property
    def header_advice(self) -> str:
        example = "item_id,title" if self.table == "items" else "user_id,item_id,rating,time"
        return f"If it has no header, name its columns, as in {self.flag('columns')} {example}"

    def settings(self, kind: type[S], keys: Mapping[str, Any]) -> S:
        try:
            return kind.model_validate({k: v for k, v in keys.items() if k in kind.model_fields})
        except ValidationError as error:
            first = error.errors()[0]
            place = f"{self.flag(str(first['loc'][0]))}: " if first["loc"] else ""
            raise Problem(place + first["msg"].removeprefix("Value error, ")) from error

    @contextmanager
    def asking(self) -> Iterator[None]:
        """Ask for a flag where a run would ask for a key."""
        try:
            yield
        except NeedsSetting as need:
            choices = (self._spelled(need.key, choice) for choice in need.choices)
            raise Problem(f"{need.cause}. Pass {' or '.join(choices)}") from need

    def _spelled(self, key: str, value: object) -> str:
        values = value if isinstance(value, list) else [value]
        texts = (str(it).lower() if isinstance(it, bool) else str(it) for it in values)
        return " ".join(f"{self.flag(key)} {shlex.quote(text)}" for text in texts)


@dataclass(frozen=True)
class Sample:
    upload: Upload
    rows: Rows
    filled: Mapping[str, float]
    """For each column that has values, in the file's order, the share of rows that have one."""

    @classmethod
    def of(cls, db: Database, upload: Upload) -> "Sample":
        file = upload.settings(File, {**upload.given, "path": upload.path})
        for path in file.inputs():
            if not path.is_file():
                raise Problem(f"{path} is not a file")
        named = (upload.given.get(key) for key in _NAMING_KEYS)
        with upload.asking(), file.tables(db, [*names.KNOWN, *filter(None, named)]) as tables:
            columns = [name for name, sql in tables[0].columns.items() if len(sql) == 1]
            columns = [name for name in columns if all(table.has(name) for table in tables)]
            if not columns:
                raise Problem(
                    f"{upload.path} has no column with a name of its own. {upload.header_advice}"
                )
            with stacked(db, tables, columns) as sql:
                db.run(f"create table {upload.table} as from {sql} limit {_CELLS // len(columns)}")
        values = {name: [f"v{index}"] for index, name in enumerate(columns)}
        table = Table(str(upload.path), upload.table, values, has_numbers=tables[0].has_numbers)
        rows = Rows(db, [table], columns, file, upload.table)
        shares = (f"avg((coalesce(len({rows.value(name)}), 0) > 0)::int)" for name in columns)
        filled = db.rows(f"select {', '.join(shares)} from {rows.sql}")[0]
        if not any(filled):
            raise Problem(f"{upload.path} has no rows below its header")
        return cls(upload, rows, {name: it for name, it in zip(columns, filled, strict=True) if it})

    @property
    def singles(self) -> list[str]:
        """The columns that hold one value a row."""
        return [name for name in self.filled if not self.rows.is_list(name)]

    def select(self, columns: str, rest: str = "") -> list[tuple[Any, ...]]:
        return self.rows.db.rows(f"select {columns} from {self.rows.sql} {rest}")

    def own_name(self, name: str) -> str:
        """Return a column's name as the file spells it."""
        value = self.rows.tables[0].column(name)
        return next(own for own in self.rows.names if self.rows.value(own) == value)

    def words(self, name: str) -> str:
        """Return SQL for a column as one text a row."""
        value = self.rows.value(name)
        return (
            f"nullif(array_to_string({value}, ' '), '')"
            if self.rows.is_list(name)
            else self.rows.text(name)
        )

    def share(self, name: str, pattern: str) -> float:
        """Return the share of a column's values in which a regular expression is found."""
        query = f"select avg(regexp_matches({self.words(name)}, ?)::int) from {self.rows.sql}"
        return self.rows.db.value(query, pattern) or 0

    def commonest(self, name: str, count: int) -> list[str]:
        rest = f"where it is not null group by it order by count(*) desc, it limit {count}"
        return [row[0] for row in self.select(f"left({self.words(name)}, 60) as it", rest)]

    def require_header(self, name: str, ids: str) -> None:
        """Refuse an id column whose name is among `ids`, a SELECT: it is the first row's value."""
        is_numbered = list(self.filled) == list(map(str, range(len(self.filled))))  # by pandas
        if not is_numbered and self.rows.db.value(f"select ? in ({ids})", name):
            raise Problem(
                f'{self.upload.path} starts with the id "{name}" where a column\'s name should be. '
                f"{self.upload.header_advice}"
            )

    def question(self, key: str, meaning: str, candidates: list[str]) -> Problem:
        start = f"{self.upload.path}: cannot tell which column is {meaning}"
        flag = self.upload.flag(key)
        if candidates:
            return Problem(f"{start}. Pass {flag} with one of {quoted(candidates)}")
        known = quoted([name[:60] for name in self.singles[:60]])
        return Problem(f"{start}. Pass {flag} with one of {known}. {self.upload.header_advice}")
