"""A user's file or query as init looks at it: the first rows, and all rows of its short columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pipelines.init.draft import Section
from pipelines.init.upload import COLUMN_KEYS, EXPRESSION_KEYS, Upload
from pipelines.sources.tables.expression import Filter
from pipelines.sources.tables.rows import Rows
from pipelines.sources.tables.table import loosely
from pipelines.warehouse.database import Database
from recsys.errors import Problem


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

    @property
    def db(self) -> Database:
        return self.rows.db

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
            if value in ("", []) or (key in section.keys and key not in EXPRESSION_KEYS):
                continue
            section.keys.setdefault(key, value)
            for name in self._columns_given_for(key):
                section.record(name, key, "as you asked")

    def _columns_given_for(self, key: str) -> list[str]:
        if key in EXPRESSION_KEYS:
            return self.mentioned(key)
        if key == "attributes":
            return list(map(self.own_name, self.upload.given[key]))
        return [self.own_name(self.upload.given[key])] if key in COLUMN_KEYS else []

    def mentioned(self, key: str) -> list[str]:
        """Return the columns in an expression that the user has given."""
        if not (text := self.upload.given.get(key)):
            return []
        used = set(map(loosely, Filter(self.db, self.upload.flag(key), text).columns))
        return [name for name in self.rows.names if loosely(name) in used]

    @property
    def layout_advice(self) -> str:
        """What to try if none of the columns is the one sought."""
        if not self.upload.path:
            return "The query must select it."
        sheet = f" To read another sheet, pass {self.upload.flag('sheet')}."
        return f"{self.upload.header_advice}.{sheet if self._part.startswith('sheet') else ''}"

    @property
    def _part(self) -> str:
        """The sheet of a workbook, or the table of a database file."""
        return self.origin.partition(f"{self.upload.path}, ")[2]

    @property
    def singles(self) -> list[str]:
        """The columns that hold one value a row."""
        return [name for name in self.filled if not self.rows.is_list(name)]

    def select(self, columns: str, rest: str = "") -> list[tuple[Any, ...]]:
        return self.db.rows(f"select {columns} from {self.rows.sql} {rest}")

    def own_name(self, name: str) -> str:
        """Return a column's name as the file spells it."""
        value = self.rows.tables[0].column(name)
        return next(own for own in self.rows.names if self.rows.value(own) == value)

    def given_column(self, key: str) -> str:
        """Return the column that a flag names, which must hold one value a row."""
        name = self.own_name(self.upload.given[key])
        self.rows.text(name)  # refuses lists
        if name not in self.filled:
            flag = self.upload.flag(key)
            raise Problem(f'{self.origin}: column "{name}" is empty. Pass {flag} with another')
        return name

    def words(self, name: str) -> str:
        """Return SQL for a column as one text a row."""
        if self.rows.is_list(name):
            return f"nullif(array_to_string({self.rows.value(name)}, ' '), '')"
        return self.rows.text(name)

    def share(self, name: str, pattern: str) -> float:
        """Return the share of a column's values in which a regular expression is found."""
        query = f"select avg(regexp_matches({self.words(name)}, ?)::int) from {self.rows.sql}"
        return self.db.value(query, pattern) or 0

    def is_object(self, name: str) -> bool:
        """Return whether a column's fields are columns too, as those of JSON objects are."""
        return any(own.startswith(f"{name}.") for own in self.rows.names)

    def varies(self, name: str) -> bool:
        return bool(self.select(f"min({self.words(name)}) < max({self.words(name)})")[0][0])

    def require_header(self, name: str, ids: str) -> None:
        """Refuse an id column whose name is among `ids`, a SELECT: it is the first row's value."""
        is_numbered = list(self.filled) == list(map(str, range(len(self.filled))))  # by pandas
        if self.upload.path and not is_numbered and self.db.value(f"select ? in ({ids})", name):
            raise Problem(
                f'{self.origin} starts with the id "{name}" where a column\'s name should be. '
                f"{self.upload.header_advice}"
            )
