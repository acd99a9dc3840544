"""A user's file, ready to be selected from."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from unicodedata import normalize

from pipelines.sources.tables import limits
from pipelines.warehouse.database import Database
from recsys.errors import Problem
from recsys.settings import quoted

SHOWN = 5
"""How many bad rows a message names."""
_NAMES_SHOWN = 60


def loosely(name: str) -> str:
    """Return a column name without the differences that people do not mean."""
    return re.sub(r"[\s_.-]+", "", normalize("NFKC", name).casefold())


def by_name(columns: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Group pairs of a name and its SQL, leaving out the columns that have no name."""
    grouped: dict[str, list[str]] = {}
    for name, sql in columns:
        if name.strip():
            grouped.setdefault(name.strip(), []).append(sql)
    return grouped


def trimmed(sql: str) -> str:
    r"""Return SQL for text less the spaces around it. Blanks, and a dump's \N, are null."""
    return f"if(trim({sql}) in ('', '\\N'), null, trim({sql}))"


def require_width(origin: object, width: int) -> None:
    if width > limits.COLUMNS:
        raise Problem(f"{origin} has over {limits.COLUMNS:,} columns, which is the limit")


def require_distinct(origin: str, names: list[str]) -> None:
    """A join's `select *` can repeat a name, and nothing says which column is meant."""
    lowered = [name.lower() for name in names]
    if repeated := [name for name in names if lowered.count(name.lower()) > 1]:
        raise Problem(f'{origin} gives several columns named "{repeated[0]}"; keep or rename one')


def places(unit: str, numbers: Sequence[int]) -> str:
    """Return, for example, "lines 3, 8". Of more than `SHOWN` numbers, the rest go unnamed."""
    listed = ", ".join(map(str, numbers[:SHOWN]))
    plural = "s" if len(numbers) > 1 else ""
    more = " and more" if len(numbers) > SHOWN else ""
    return f"{unit}{plural} {listed}{more}"


def lines_at(positions: Sequence[int], lines: Iterable[int]) -> str:
    """Name the rows at some rising positions, given the line on which each row starts."""
    numbered = enumerate(islice(lines, positions[-1]), 1)
    return places("line", [line for position, line in numbered if position in positions])


@dataclass(frozen=True)
class InputTable:
    origin: str
    """The file, and the part of it, as messages name them."""
    rows: str
    """SQL to follow FROM."""
    columns: Mapping[str, list[str]]
    """For each column name, SQL for its value, once for each time that the file has the name."""
    is_data: str = "true"
    """SQL that is false for an empty row or a repeated header."""
    locate: Callable[[Sequence[int]], str] = lambda rows: places("row", rows)
    """Says where the user will find rows, given their rising positions in `rows`, from 1."""
    has_numbers: bool = True
    """Whether the format stores numbers as such, so that 1.234 is not in doubt."""
    typed: Mapping[str, list[str]] = field(default_factory=dict)
    """As `columns`, but with the types that the format stores, if it does."""
    numeric: Collection[str] = ()
    """The columns that are stored with fractions, as `loosely` spells their names."""

    def has(self, name: str) -> bool:
        return loosely(name) in self._loose_columns

    def has_one(self, name: str) -> bool:
        return len(self._find_column(name)) == 1

    def column(self, name: str) -> str:
        """Return SQL for a column's value: text, or a list of text."""
        found = self._find_column(name)
        if not found:
            raise Problem(self.lacks(name))
        if len(found) > 1:
            raise Problem(f'{self.origin} has {len(found)} columns named "{name}"; rename one')
        return found[0]

    def lacks(self, name: str) -> str:
        """Say that it has no such column, and which it has."""
        names = [own[:80] for own in self.columns]
        has = quoted(names[:_NAMES_SHOWN])
        if len(names) > _NAMES_SHOWN:
            has += " and more"
        return f'{self.origin} has no column "{name}"; it has {has}'

    def id(self, name: str) -> str:
        """Return SQL for an id: as typed, less the spaces around it; null if it is blank."""
        return trimmed(f"{self.column(name)}::varchar")

    def find(
        self, db: Database, condition: str, value: str, values: str = "*"
    ) -> tuple[str, str] | None:
        """Return where the first rows that meet a condition are, and the first one's value."""
        numbered = f"select row_number() over () as _position, {values} from {self.rows}"
        found = db.rows(
            f"select _position, left({value}, 80) from ({numbered}) "
            f"where {condition} limit {SHOWN + 1}"
        )
        if not found:
            return None
        return f"{self.origin}, {self.locate([row[0] for row in found])}", found[0][1]

    def _find_column(self, name: str) -> list[str]:
        return self.columns.get(name) or self._loose_columns.get(loosely(name), [])

    @cached_property
    def _loose_columns(self) -> dict[str, list[str]]:
        return by_name((loosely(name), sql) for name, each in self.columns.items() for sql in each)
