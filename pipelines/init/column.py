"""What one column of the interactions holds, going by all its rows."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pipelines.sources.tables import item_text
from pipelines.sources.tables.rows import Rows
from pipelines.sources.tables.spellings import NUMBER, TIME
from pipelines.warehouse.database import identifier, literal

_VALUES = 2000
_FEW = 20
_SHOWN = 6
_ROWS_COMPARED = 50_000
_LEAST_AGREEMENT = 0.95
_NO = ("false", "f", "no", "n", "0")
_YES = ("true", "t", "yes", "y", "1", "x")


class Value(NamedTuple):
    text: str
    rows: int
    number: float | None


class _Counts(NamedTuple):
    commonest: list[Value]
    distinct: int
    filled: int


@dataclass(eq=False)
class ColumnProfile:
    name: str
    rows: Rows

    @property
    def sql(self) -> str:
        """Its name in a study's expressions."""
        return identifier(self.name)

    def sql_or(self, blank: str) -> str:
        """As `sql`, with a value in place of its blanks, if it has any."""
        return self.sql if self.fill == 1 else f"coalesce({self.sql}, {blank})"

    @cached_property
    def _counts(self) -> _Counts:
        found = self.rows.db.rows(
            f"""
            with counted as (
                select {self.rows.text(self.name)} as text, count(*) as n
                from {self.rows.sql} group by text
            ),
            commonest as (
                select *, count(*) over () as different, sum(n) over () as filled
                from counted where text is not null order by n desc, hash(text) limit {_VALUES}
            )
            select text, n, {NUMBER.by_any_convention("text")}, different, filled
            from commonest order by n desc, text
            """
        )
        distinct, filled = found[0][3:] if found else (0, 0)
        return _Counts([Value(*row[:3]) for row in found], distinct, filled)

    @property
    def values(self) -> list[Value]:
        """The commonest values, commonest first. Of a scale or a set of names, that is all."""
        return self._counts.commonest

    @cached_property
    def present(self) -> list[Value]:
        """The values less those, such as N/A, that stand for a blank."""
        return [value for value in self.values if value.text.lower() not in NUMBER.blanks]

    @property
    def distinct(self) -> int:
        return self._counts.distinct

    @property
    def filled(self) -> int:
        """How many rows have a value."""
        return self._counts.filled

    @cached_property
    def size(self) -> int:
        """How many rows there are."""
        return int(self.rows.db.value(f"select count(*) from {self.rows.sql}"))

    @property
    def fill(self) -> float:
        return self.filled / max(self.size, 1)

    @property
    def is_constant(self) -> bool:
        return self.distinct <= 1 and self.filled in (0, self.size)

    @property
    def has_few_values(self) -> bool:
        """Whether a few values fill nearly all its rows. A log has some rare events besides."""
        covered = sum(value.rows for value in self.values[:_FEW])
        return (
            self.distinct <= min(10 * _FEW, max(self.filled / 2, 1))
            and covered >= 0.95 * self.filled
        )

    def share(self, pattern: str) -> float:
        """Return the share of the values' rows in which a regular expression is found."""
        matching = sum(value.rows for value in self.present if re.search(pattern, value.text))
        return matching / max(sum(value.rows for value in self.present), 1)

    @cached_property
    def numbers(self) -> dict[float, int]:
        """How many rows have each number. Empty, unless most of the values are numbers.

        A few bad values do not hide a column: reading it whole then names their lines.
        """
        numbers: dict[float, int] = {}
        for value in self.present:
            if value.number is not None:
                numbers[value.number] = numbers.get(value.number, 0) + value.rows
        is_numeric = 2 * sum(numbers.values()) >= sum(value.rows for value in self.present)
        return numbers if is_numeric else {}

    @property
    def unread(self) -> list[str]:
        """The values that are not numbers."""
        return [value.text for value in self.present if value.number is None]

    @property
    def is_whole(self) -> bool:
        return bool(self.numbers) and all(number.is_integer() for number in self.numbers)

    @property
    def is_flag(self) -> bool:
        """Whether it says yes in some rows, and no or nothing in the others."""
        said = [value for value in self.present if value.text not in self._nothings]
        are_yes = all(value.number == 1 or value.text.lower() in _YES for value in said)
        return are_yes and 0 < self.marked_share < 1

    @property
    def is_count(self) -> bool:
        """Whether it is whole numbers that thin out after 1, as clicks do and ratings do not."""
        if not self.is_whole or len(self.numbers) < 3 or min(self.numbers) < 0:
            return False
        most = max(rows for number, rows in self.numbers.items() if number > 1)
        return self.numbers.get(1, 0) > 1.5 * most

    @cached_property
    def negative_share(self) -> float:
        """The share of rows below 0. It counts them all, as a rare refund is not among `values`."""
        negative = self.rows.db.value(
            f"select sum(n) filter ({NUMBER.by_any_convention('text')} < 0) from ("
            f"select {self.rows.text(self.name)} as text, count(*) as n from {self.rows.sql} "
            r"where regexp_matches(text, '[(\x{2212}\p{Pd}]') group by text)"
        )
        return int(negative or 0) / self.size

    @cached_property
    def _nothings(self) -> list[str]:
        """Its ways of saying that nothing happened, besides a blank."""
        return [
            value.text
            for value in self.values
            if value.number == 0 or value.text.lower() in (*TIME.blanks, *_NO)
        ]

    @property
    def marked_share(self) -> float:
        """The share of rows that have something other than a blank, a 0 or a no."""
        nothing = sum(value.rows for value in self.values if value.text in self._nothings)
        return (self.filled - nothing) / max(self.size, 1)

    def condition(self, *, marked: bool) -> str:
        """Return a study's filter for the rows that `marked_share` counts, or for the others."""
        if self.numbers and not self.unread:
            return f"coalesce({self.sql}, 0) {'!=' if marked else '='} 0"
        negation = "not " if marked else ""
        if not self._nothings:
            return f"{self.sql} is {negation}null"
        if self.years:  # as a date, 0000-00-00 is null
            return f"{self.sql}::date is {negation}null"
        return f"coalesce({self.sql}, '') {negation}in ({literals(['', *self._nothings])})"

    @cached_property
    def years(self) -> list[int]:
        """The years of the values that can be read as times. Empty, unless most can."""
        years = self.rows.db.values(
            f"select year({TIME.by_any_convention('text')}) from unnest(?::varchar[]) texts (text) "
            f"where {TIME.is_given('text')}",
            [value.text for value in self.present if len(value.text) < 60][:200],
        )
        read = [year for year in years if year is not None]
        return read if 2 * len(read) >= len(years) else []

    def is_fixed_by(
        self, owner: "ColumnProfile", other: "ColumnProfile", *, as_mark: bool = False
    ) -> bool:
        """Return whether nearly all the rows of one user, or of one item, have the same value.

        As a mark, a row's value is just whether it has one.
        """
        rows = self.rows
        ids, value = rows.text(owner.name), rows.text(self.name)
        if as_mark or self.distinct == 1:  # then a blank is its other value
            value = f"(coalesce({value}, '') in ({literals(['', *self._nothings])}))::varchar"
        some = f"some_by_{rows.value(owner.name)}"  # all the rows of some owners
        rows.db.run(
            f"create table if not exists {some} as from {rows.sql} "
            f"where hash({ids}) % {self.size // _ROWS_COMPARED + 1} = 0"
        )
        votes = item_text.votes(some, rows.text(other.name), ids, value)
        is_varied = rows.db.value(f"select count(distinct {value}) > 1 from {some}")
        return is_varied and (item_text.agreement(rows.db, votes) or 0) >= _LEAST_AGREEMENT

    @property
    def summary(self) -> str:
        """Its values, in words that can follow "it has"."""
        if self.numbers and self.distinct > _SHOWN:
            return f"numbers from {min(self.numbers):g} to {max(self.numbers):g}"
        shown = [
            f"{value.text[:40]} ({rough_percent(value.rows / self.size)})" for value in self.values
        ]
        rest = f" and {self.distinct - _SHOWN} more" if self.distinct > _SHOWN else ""
        return ", ".join(shown[:_SHOWN]) + rest

    @property
    def fullness(self) -> str:
        """How it would serve as ids."""
        if self.filled == self.size:
            return f"{self.distinct:,} ids, in all {self.size:,} rows"
        share = rough_percent(self.fill)
        return f"{self.distinct:,} ids, in {self.filled:,} of {self.size:,} rows ({share})"


def literals(texts: list[str]) -> str:
    return ", ".join(map(literal, texts))


def rough_percent(share: float) -> str:
    """Some rows are never 0%, and nearly all never 100%."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"
