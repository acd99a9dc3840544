"""A user's file as init looks at it: the first rows, and all of the columns that have a role."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from pipelines.init import names
from pipelines.init.draft import Section
from pipelines.sources.files import File
from pipelines.sources.tables.layout import Layout, NeedsSetting
from pipelines.sources.tables.rows import Rows
from pipelines.sources.tables.stack import stacked
from pipelines.sources.tables.table import Table, loosely
from pipelines.warehouse.database import Database
from recsys.errors import Problem
from recsys.settings import Settings, quoted

S = TypeVar("S", bound=Settings)

_CELLS = 2_000_000
_COLUMNS = 300  # each takes a few queries
_NAMING_KEYS = ("user", "item", "id", "rating", "time", "order", "released")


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
    """The first rows."""
    whole: Rows
    """All the rows, of the columns that the user has named or whose names suggest a role."""
    filled: Mapping[str, float]
    """For each column that has values, in the file's order, the share of rows that have one."""
    unseen: int
    """How many columns of a very wide file were not looked at."""

    @classmethod
    def of(cls, db: Database, upload: Upload) -> "Sample":
        file = upload.settings(File, {**upload.given, "path": upload.path})
        for path in file.inputs():
            if not path.is_file():
                raise Problem(f"{path} is not a file")
        named = list(filter(None, map(upload.given.get, _NAMING_KEYS)))
        with upload.asking(), file.tables(db, [*names.KNOWN, *named]) as tables:
            columns = [name for name, sql in tables[0].columns.items() if len(sql) == 1]
            columns = [name for name in columns if all(table.has(name) for table in tables)]
            if not columns:
                raise Problem(
                    f"{upload.path} has no column with a name of its own. {upload.header_advice}"
                )
            seen, with_role = _worth_a_look(columns, named, upload.given.get("attributes", []))
            head = _copy(db, upload, file, tables, seen, limit=_CELLS // len(columns))
            needs_all = upload.table == "interactions" and with_role
            whole = _copy(db, upload, file, tables, with_role) if needs_all else head
        filled = {name: share for name, share in (_filled(head) | _filled(whole)).items() if share}
        if not filled:
            raise Problem(f"{upload.path} has no rows below its header")
        return cls(upload, head, whole, filled, len(columns) - len(seen))

    def in_full(self, having: Sequence[str]) -> "Sample":
        """Return all the rows that have some ids, as a row of totals does not."""
        condition = " and ".join(f"{self.whole.text(name)} is not null" for name in having)
        rows = replace(self.whole, sql=f"(from {self.whole.sql} where {condition})")
        filled = {name: share for name, share in self.filled.items() if name in rows.names}
        return replace(self, rows=rows, filled=filled)

    def note_unseen(self, section: Section) -> None:
        if self.unseen:
            section.note(
                f"The last {self.unseen:,} columns of this wide file were not looked at. To use "
                "one as content, name it with --attribute."
            )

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


def _worth_a_look(
    columns: Sequence[str], named: Sequence[str], attributes: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Return the columns to look at, in the file's order, and those of them that have a role."""
    keys, content = set(map(loosely, named)), set(map(loosely, attributes))
    hinted = [name for name in columns if any(role.fits(name) for role in names.ROLES)]
    with_role = {*hinted[:_COLUMNS], *(name for name in columns if loosely(name) in keys)}
    chosen = {*columns[:_COLUMNS], *with_role}
    seen = [name for name in columns if name in chosen or loosely(name) in content]
    return seen, [name for name in seen if name in with_role]


def _copy(
    db: Database,
    upload: Upload,
    file: File,
    tables: Sequence[Table],
    columns: Sequence[str],
    limit: int | None = None,
) -> Rows:
    name = f"{upload.table}_{'head' if limit else 'whole'}"
    with stacked(db, tables, columns) as sql:
        db.run(f"create table {name} as from {sql} limit {limit or 'null'}")
    values = {column: [f"v{index}"] for index, column in enumerate(columns)}
    table = Table(str(upload.path), name, values, has_numbers=tables[0].has_numbers)
    return Rows(db, [table], columns, file, name)


def _filled(rows: Rows) -> dict[str, float]:
    shares = (f"avg((coalesce(len({rows.value(name)}), 0) > 0)::int)" for name in rows.names)
    found = rows.db.rows(f"select {', '.join(shares)} from {rows.sql}")[0]
    return dict(zip(rows.names, found, strict=True))
