"""A user's file, ready to be selected from."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pipelines.warehouse.database import literal
from recsys.errors import Problem
from recsys.settings import quoted


def loosely(name: str) -> str:
    """Return a column name without the differences that people do not mean."""
    return name.strip().casefold()


@dataclass(frozen=True)
class Table:
    path: Path
    rows: str
    """SQL to follow FROM."""
    columns: Mapping[str, list[str]]
    """For each column name, SQL for its value, once for each time that the file has the name."""

    def column(self, name: str) -> str:
        """Return SQL for a column's value: text, or a list of text."""
        found = self.columns.get(name) or [
            sql
            for own, each in self.columns.items()
            if loosely(own) == loosely(name)
            for sql in each
        ]
        if not found:
            raise Problem(f'{self.path} has no column "{name}"; it has {quoted(self.columns)}')
        if len(found) > 1:
            raise Problem(f'{self.path} has {len(found)} columns named "{name}"; rename one')
        return found[0]

    def id(self, name: str) -> str:
        """Return SQL for an id: as typed, less the spaces around it; null if it is blank."""
        return f"nullif(trim({self.column(name)}::varchar), '')"

    def number(self, name: str) -> str:
        """Return SQL for a number, which stops the query at a value that is not one."""
        text = self.id(name)
        number = f"try_cast({text} as double)"
        complaint = literal(f'column "{name}" must hold numbers, but has ')
        return (
            f"case when {text} is null or isfinite({number}) then {number} "
            f"else error({complaint} || to_json({text})) end"
        )
