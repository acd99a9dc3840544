"""Some columns of one or more tables, read as ids, numbers and times."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pipelines.sources.tables.layout import Layout, NeedsSetting
from pipelines.sources.tables.spellings import NUMBER, Kind
from pipelines.sources.tables.stack import values
from pipelines.sources.tables.table import InputTable, loosely, trimmed
from pipelines.warehouse.database import Database
from recsys.errors import Problem


@dataclass(frozen=True)
class Reading:
    """A column under the convention that fits it best."""

    name: str
    expected: str
    sql: str
    unread: str | None
    """SQL that is true where a value cannot be read. None if that is nowhere."""


class _Group(NamedTuple):
    """A column's values on which the conventions agree and fail alike."""

    outcomes: list[int | None]
    """One for each convention: None if it cannot read them, and equal where two read the same."""
    size: int
    example: str


@dataclass(frozen=True)
class Rows:
    db: Database
    tables: Sequence[InputTable]
    names: Sequence[str]
    layout: Layout
    sql: str
    """SQL to follow FROM, as `stacked` gives it. The methods below return SQL over it."""
    id_names: Sequence[str] = ()

    def value(self, name: str) -> str:
        """Return text, or a list of text, as the file has it."""
        return f"v{self.names.index(name)}"

    def is_list(self, name: str) -> bool:
        return self._types[self.value(name)].endswith("]")

    def is_text(self, name: str) -> bool:
        return self._types[self.value(name)] == "VARCHAR"

    def text(self, name: str) -> str:
        if self.is_list(name):
            raise Problem(
                f'{self.tables[0].origin}: column "{name}" holds lists, not single values. '
                "For a row for each value, use unnest() in a query"
            )
        text = trimmed(self.value(name))
        return _whole(text) if loosely(name) in self._float_ids else text

    def ids(self, *names: str) -> list[str]:
        """Return ids. A line break inside one means that a stray quote has swallowed rows."""
        ids = [self.text(name) for name in names]
        both = f"concat_ws(', ', {', '.join(map(self.value, names))})"
        broken = " or ".join(f"contains({self.value(name)}, chr(10))" for name in names)
        if found := self.find(f"({broken})", both):
            raise Problem(f"{found[0]}: an id takes several lines in {found[1]}; check the quotes")
        return ids

    def read(self, name: str, kind: Kind, among: str = "true") -> str:
        """Return a column as numbers or times. Stop if one of the rows `among` cannot be read."""
        reading = self.reading(name, kind, among)
        self.require_read(reading, among)
        return reading.sql

    def reading(self, name: str, kind: Kind, among: str = "true") -> Reading:
        """Choose the convention that reads the most values. Stop if two do, and disagree."""
        conventions = self._conventions(name, kind)
        groups = self._try_conventions(name, kind, conventions, among)
        misses = [
            sum(group.size for group in groups if group.outcomes[index] is None)
            for index in range(len(conventions))
        ]
        best = [index for index, count in enumerate(misses) if count == min(misses)]
        if kind is NUMBER and all(table.has_numbers for table in self.tables):
            best = best[:1]  # a stored number is written with a point
        for group in groups:
            if len({group.outcomes[index] for index in best} - {None}) > 1:
                assert kind.setting
                cause = (
                    f'{self.tables[0].origin}: column "{name}" has "{group.example}", which can be '
                    "read in more than one way, and no other value settles it"
                )
                raise NeedsSetting(cause, kind.setting, *(conventions[index] for index in best))
        chosen, text, value = conventions[best[0]], self.text(name), self.value(name)
        sql = kind.read(chosen, text, value) if groups else kind.plain(value)
        unread = f"{sql} is null and {kind.is_given(text)}" if min(misses) else None
        matters = len(conventions) == 1 or any(len(set(group.outcomes)) > 1 for group in groups)
        under = f' under {kind.setting} = "{chosen}"' if matters and kind.setting else ""
        return Reading(name, kind.noun + under, sql, unread)

    def _try_conventions(
        self, name: str, kind: Kind, conventions: Sequence[str], among: str
    ) -> list[_Group]:
        """Try each convention on the distinct values that are not spelled plainly."""
        value = self.value(name)
        readings = ", ".join(kind.conventions[convention]("text") for convention in conventions)
        unusual = (
            f"select distinct {value} from {self.sql} "
            f"where case when {kind.plain(value)} is null then {among} end"
        )
        groups = self.db.rows(
            "select list_transform(readings, lambda reading: if(reading is not null, "
            "list_position(readings, reading), null)), count(*), min(text) "
            f"from (select {self.text(name)} as text, [{readings}] as readings from ({unusual})) "
            f"where {kind.is_given('text')} "
            "group by all order by all"
        )
        return [_Group(*group) for group in groups]

    def require_read(self, reading: Reading, among: str) -> None:
        value = self.value(reading.name)
        if reading.unread and (found := self.find(f"{reading.unread} and {among}", value)):
            raise Problem(
                f'{found[0]}: column "{reading.name}" has {found[1]}, which is not '
                f"{reading.expected}"
            )

    def _conventions(self, name: str, kind: Kind) -> list[str]:
        if kind is NUMBER and all(loosely(name) in table.numeric for table in self.tables):
            return ["."]  # whatever the text beside it uses
        if kind.setting and (chosen := getattr(self.layout, kind.setting)):
            return [chosen]
        return list(kind.conventions)

    def find(self, condition: str, value: str) -> tuple[str, str] | None:
        """Return where the first rows that meet a condition are, and the first one's value."""
        # Counting rows takes one thread, so it waits until there is something to find.
        part = self.db.value(f"select min(part) from {self.sql} where {condition}")
        for table in () if part is None else self.tables[part:]:
            among = f"case when is_data then {condition} end"
            if found := table.find(self.db, among, value, values(table, self.names)):
                return found[0], json.dumps(found[1], ensure_ascii=False)
        return None

    @cached_property
    def _float_ids(self) -> set[str]:
        return {loosely(name) for name in self.id_names if self._has_float_twins(name)}

    def _has_float_twins(self, name: str) -> bool:
        """Whether a column has both 17850 and 17850.0, as a data frame writes it beside a blank.

        Among ids such as 2.1 and 2.2, though, 2 and 2.0 may well be two.
        """
        if self.is_list(name):
            return False
        value = self.value(name)
        if not self.db.rows(f"select 1 from {self.sql} where contains({value}, '.0') limit 1"):
            return False
        ids = f"(select distinct trim({value}) as id from {self.sql})"
        twins, decimals = self.db.rows(
            f"select count(id) - count(distinct {_whole('id')}), "
            rf"count(*) filter (regexp_full_match(id, '\d+\.0*[1-9]\d*')) from {ids}"
        )[0]
        return bool(twins > decimals)

    @cached_property
    def _types(self) -> dict[str, str]:
        return self.db.columns(f"from {self.sql}")


def _whole(text: str) -> str:
    return rf"regexp_replace({text}, '^(-?\d+)\.0+$', '\1')"
