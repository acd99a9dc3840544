"""A user's file or query as init looks at it: the first rows, and all rows of its short columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pipelines.init import names
from pipelines.init.draft import Section
from pipelines.init.upload import Upload
from pipelines.sources.files import File
from pipelines.sources.tables.expression import Filter
from pipelines.sources.tables.rows import Rows
from pipelines.sources.tables.stack import stacked
from pipelines.sources.tables.table import InputTable, loosely
from pipelines.warehouse.database import Database
from recsys.errors import Problem

EXPRESSIONS = ("where", "target", "value", "weight")
_NAMING_KEYS = ("user", "item", "id", "rating", "time", "order", "released", "title")
_CELLS = 2_000_000
_COLUMNS = 300  # each takes a few queries
_PROSE = 100  # characters in a column's average value


@dataclass(frozen=True)
class Sample:
    upload: Upload
    origin: str
    """As messages name it: a file, with its sheet or table, or a query."""
    rows: Rows
    """The first rows."""
    whole: Rows
    """Of the interactions, all the rows, without the columns of prose or lists."""
    filled: Mapping[str, float]
    """For each column that has values, in the file's order, the share of rows that have one."""
    unseen: int
    """How many columns of a very wide file were not looked at."""

    @classmethod
    def of(cls, db: Database, upload: Upload) -> "Sample":
        layout = {key: value for key, value in upload.given.items() if value != ""}
        file = upload.settings(File, layout | upload.source)
        for path in file.inputs():
            if not path.is_file():
                raise Problem(f"{path} is not a file")
        named = list(filter(None, map(upload.given.get, _NAMING_KEYS)))
        with upload.asking(), file.tables(db, [*names.HEADERS[upload.table], *named]) as tables:
            origin = tables[0].origin if len(tables) == 1 else file.origin
            columns = [name for name, sql in tables[0].columns.items() if len(sql) == 1]
            columns = [name for name in columns if all(table.has(name) for table in tables)]
            if not columns:
                raise Problem(
                    f"{origin} has no column with a name of its own. {_no_header(upload)}"
                )
            seen = _worth_a_look(columns, [*named, *upload.given.get("attributes", [])])
            copy = _Copier(db, upload.table, origin, file, tables)
            whole = head = copy(seen, limit=_CELLS // len(columns))
            if upload.table == "interactions":
                whole = copy(_short_columns(head, named) or seen)
        filled = {name: share for name, share in (_filled(head) | _filled(whole)).items() if share}
        if not filled:
            raise Problem(f"{origin} has no rows{' below its header' if upload.path else ''}")
        return cls(upload, origin, head, whole, filled, len(columns) - len(seen))

    def in_full(self, having: Sequence[str]) -> Rows:
        """Return all the rows that have a value in each of some columns."""
        condition = " and ".join(f"{self.whole.text(name)} is not null" for name in having)
        return replace(self.whole, sql=f"(from {self.whole.sql} where {condition})")

    def section(self) -> Section:
        """Start the study file's table, with what was read."""
        section = Section(self.upload.table, dict(self.upload.source))
        if part := self._part:
            section.reasons["path"] = f"Read from {part}."
        if self.unseen:
            section.note(
                f"The last {self.unseen:,} columns of this wide file were not looked at. To use "
                "one, name it with a flag such as --attribute."
            )
        return section

    def adopt_given(self, section: Section) -> None:
        """Add the keys that the user has given, and account for the columns that they name."""
        for key, value in self.upload.given.items():
            if value in ("", []) or (key in section.keys and key not in EXPRESSIONS):
                continue
            section.keys.setdefault(key, value)
            if key in EXPRESSIONS:
                columns = self.mentioned(key)
            elif key == "attributes" or key in _NAMING_KEYS:
                columns = list(map(self.own_name, value if isinstance(value, list) else [value]))
            else:
                columns = []
            for name in columns:
                section.record(name, key, "as you asked")

    def mentioned(self, key: str) -> list[str]:
        """Return the columns in an expression that the user has given."""
        if not (text := self.upload.given.get(key)):
            return []
        used = set(map(loosely, Filter(self.rows.db, self.upload.flag(key), text).columns))
        return [name for name in self.rows.names if loosely(name) in used]

    @property
    def layout_advice(self) -> str:
        """What to try if none of the columns is the one sought."""
        if not self.upload.path:
            return "The query must select it."
        sheet = f" To read another sheet, pass {self.upload.flag('sheet')}."
        return f"{_no_header(self.upload)}.{sheet if self._part.startswith('sheet') else ''}"

    @property
    def _part(self) -> str:
        """The sheet of a workbook, or the table of a database file."""
        return self.origin.partition(f"{self.upload.path}, ")[2]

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

    def single(self, name: str) -> str:
        """As `own_name`, for a column that must hold one value a row."""
        own = self.own_name(name)
        self.rows.text(own)  # refuses lists
        return own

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

    def is_object(self, name: str) -> bool:
        """Return whether a column's fields are columns too, as those of JSON objects are."""
        return any(own.startswith(f"{name}.") for own in self.rows.names)

    def varies(self, name: str) -> bool:
        return bool(self.select(f"min({self.words(name)}) < max({self.words(name)})")[0][0])

    def require_header(self, name: str, ids: str) -> None:
        """Refuse an id column whose name is among `ids`, a SELECT: it is the first row's value."""
        is_numbered = list(self.filled) == list(map(str, range(len(self.filled))))  # by pandas
        if (
            self.upload.path
            and not is_numbered
            and self.rows.db.value(f"select ? in ({ids})", name)
        ):
            raise Problem(
                f'{self.origin} starts with the id "{name}" where a column\'s name should be. '
                f"{_no_header(self.upload)}"
            )


def _no_header(upload: Upload) -> str:
    example = "item_id,title" if upload.table == "items" else "user_id,item_id,rating,time"
    return f"If it has no header, name its columns, as in {upload.flag('columns')} {example}"


def _worth_a_look(columns: Sequence[str], named: Sequence[str]) -> list[str]:
    """Return the first columns, and any later ones that the user names or that suggest a role."""
    asked = set(map(loosely, named))
    hinted = [name for name in columns if any(role.fits(name) for role in names.ROLES)]
    chosen = {*columns[:_COLUMNS], *hinted[:_COLUMNS]}
    return [name for name in columns if name in chosen or loosely(name) in asked]


def _short_columns(head: Rows, named: Sequence[str]) -> list[str]:
    asked = set(map(loosely, named))
    lengths = _each_column(head, "coalesce(avg(len({})), 0)")
    return [
        name
        for name, length in lengths.items()
        if not head.is_list(name)
        and (length < _PROSE or loosely(name) in asked or names.ITEM.fits(name))
    ]


def _filled(rows: Rows) -> dict[str, float]:
    return _each_column(rows, "avg((coalesce(len({}), 0) > 0)::int)")


def _each_column(rows: Rows, aggregate: str) -> dict[str, float]:
    figures = ", ".join(aggregate.format(rows.value(name)) for name in rows.names)
    return dict(zip(rows.names, rows.db.rows(f"select {figures} from {rows.sql}")[0], strict=True))


@dataclass(frozen=True)
class _Copier:
    """Copies columns into init's database, so that the file is parsed only once for them."""

    db: Database
    name: str
    origin: str
    file: File
    tables: Sequence[InputTable]

    def __call__(self, columns: Sequence[str], limit: int | None = None) -> Rows:
        name = f"{self.name}_{'head' if limit else 'whole'}"
        with stacked(self.db, self.tables, columns) as sql:
            self.db.run(f"create or replace table {name} as from {sql} limit {limit or 'null'}")
        values = {column: [f"v{index}"] for index, column in enumerate(columns)}
        table = InputTable(self.origin, name, values, has_numbers=self.tables[0].has_numbers)
        return Rows(self.db, [table], columns, self.file, name)
