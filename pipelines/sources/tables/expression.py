"""A user's SQL expression, such as a filter, over one row of columns that were read as text.

Each mention of a column is read as what it is used as, so `code like '5%' and code > 10` works.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

from pipelines.sources.tables import limits
from pipelines.sources.tables.long_lists import gather_chain, pack_list
from pipelines.sources.tables.operands import column_name, typed_operands
from pipelines.sources.tables.rows import Reading, Rows
from pipelines.sources.tables.side import MISTAKES
from pipelines.sources.tables.spellings import NUMBER, TRUTH, Kind
from pipelines.warehouse.database import Database, ParseTree
from recsys.errors import Problem

_FORBIDDEN = {"SUBQUERY", "STAR", "WINDOW", "PARAMETER", "POSITIONAL_REFERENCE", "LAMBDA"}
# DuckDB marks year() as no steadier than now(), so its catalogue cannot tell us.
_CLOCK_OR_CHANCE = re.compile(
    r"""
    \b(now|today|age|ago|random|\w*uuid\w*|nextval|currval|get_current_\w+|current_\w+
        |transaction_timestamp|txid_current|pg_\w+_time)"?\s*(\(|/\*|--)
    | \b(current_(date|time|timestamp)|localtime|localtimestamp)\b
    | '(now|today)'
    | \b(using\s+sample|tablesample)\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
_POSTGRES_CLOCK = re.compile(r"'(now|today)'(?=\s*::\s*(date|timestamp))", re.IGNORECASE)


def is_steady(text: str | None) -> bool:
    """Return whether an expression surely depends on its row alone, not on the clock or chance."""
    return not (text and _CLOCK_OR_CHANCE.search(text))


class Expression:
    """Its subclasses say what it must give."""

    kind: Kind

    def __init__(self, db: Database, key: str, text: str, time_column: str | None = None) -> None:
        self._db, self._key, self._text, self._time_column = db, key, text, time_column
        self._parts = 0
        self._mentions: list[tuple[str, Kind | None]] = []
        """Each column, once for each kind that it is read as."""
        try:
            self._sql = self._rewritten(_POSTGRES_CLOCK.sub(r"\1()", text))
        except RecursionError as error:
            raise self._refusal("it is nested too deeply") from error

    @property
    def columns(self) -> list[str]:
        return [name for name, _ in self._mentions]

    def _bind(self, rows: Rows, among: str) -> tuple[str, list[Reading]]:
        """Return SQL for the value, and how its numbers and times are read."""
        values, readings = [], []
        for name, kind in self._mentions:
            if kind:
                readings.append(rows.reading(name, kind, among))
                values.append(readings[-1].sql)
            else:
                values.append(rows.value(name) if rows.is_list(name) else rows.text(name))
        fields = ", ".join(f"m{index} := {value}" for index, value in enumerate(values))
        mentions = f"struct_pack({fields})" if values else "0"
        # A lambda names the columns, so that each is read once however often it is mentioned.
        typed = f"({self._sql})::{self.kind.sql_type}"
        sql = f"list_transform([{mentions}], lambda mentions: {typed})[1]"
        with self._evaluating():
            self._db.run(f"select count(case when {among} then {sql} end) from {rows.sql}")
        return sql, readings

    def _rewritten(self, text: str) -> str:
        """Return the expression with mentions.m0 and so on in place of its columns."""
        tree = self._parse(f"select 1 where {text}")
        query = tree["statements"][0]["node"]
        bare = self._parse("select 1")["statements"][0]["node"]
        same = (query.get(key) == bare[key] for key in bare.keys() - {"where_clause"})
        if len(tree["statements"]) > 1 or not all(same):
            raise self._refusal(f"it must be one {'condition' if self.kind is TRUTH else 'number'}")
        self._rewrite(query["where_clause"], self.kind)
        with self._evaluating():
            rewritten: str = self._db.value("select json_deserialize_sql(?)", json.dumps(tree))
        return rewritten.partition(" WHERE ")[2]

    def _rewrite(self, node: ParseTree, kind: Kind | None) -> None:
        self._parts += 1
        if self._parts > limits.EXPRESSION_PARTS:
            raise Problem(
                f"{self._key} has over {limits.EXPRESSION_PARTS:,} columns, values and operators, "
                "which is the limit. A long list counts as one, as in: code not in ('a', 'b', 'c')"
            )
        if node["class"] in _FORBIDDEN:
            raise self._refusal("it may use only the values of one row; for more, use query")
        if name := column_name(node):
            if (name, kind) not in self._mentions:
                self._mentions.append((name, kind))
            node["column_names"] = ["mentions", f"m{self._mentions.index((name, kind))}"]
        gather_chain(node, self._parse_part)
        operands = typed_operands(node, kind, self._time_column)
        if node["type"] == "COMPARE_IN" and pack_list(node, operands[0][1], self._parse_part):
            operands = operands[:1]
        for operand, its_kind in operands:
            self._rewrite(operand, its_kind)

    def _parse_part(self, text: str) -> ParseTree:
        part: ParseTree = self._parse(f"select {text}")["statements"][0]["node"]["select_list"][0]
        return part

    def _parse(self, query: str) -> ParseTree:
        tree: ParseTree = json.loads(self._db.value("select json_serialize_sql(?)", query))
        if tree["error"]:
            raise self._refusal(tree["error_message"].splitlines()[0])
        return tree

    @contextmanager
    def _evaluating(self) -> Iterator[None]:
        try:
            yield
        except MISTAKES as error:
            raise self._refusal(str(error).splitlines()[0].partition(": ")[2]) from error

    def _refusal(self, cause: str) -> Problem:
        return Problem(
            f"{self._key} = {self._text[:200]!r} cannot be used: {cause[:300].rstrip('.')}. "
            "Text takes 'single quotes', and a column's name may take \"double quotes\""
        )

    @contextmanager
    def _naming_the_key(self) -> Iterator[None]:
        try:
            yield
        except Problem as error:
            raise Problem(f"{error}; it is used in {self._key}") from error


class Filter(Expression):
    kind = TRUTH

    def sql(self, rows: Rows, among: str = "true") -> str:
        """Return SQL for whether a row meets it. Stop if that turns on an unreadable value."""
        sql, readings = self._bind(rows, among)
        with self._naming_the_key():
            for reading in readings:
                rows.require_read(reading, f"case when {among} then {sql} is null end")
        return f"coalesce({sql}, false)"


class Amount(Expression):
    kind = NUMBER
    wanted, is_wrong = "a finite number", "not isfinite(amount)"

    def sql(self, rows: Rows, among: str) -> str:
        """Return SQL for the number. Stop if one of the rows `among` gives a wrong one."""
        sql, readings = self._bind(rows, among)
        with self._naming_the_key():
            for reading in readings:
                rows.require_read(reading, among)
        is_wrong = f"list_transform([{sql}], lambda amount: {self.is_wrong})[1]"
        if found := rows.find(f"case when {among} then {is_wrong} end", f"{sql}::varchar"):
            place, amount = found[0], found[1].strip('"')
            raise Problem(
                f"{place}: {self._key} = {self._text[:200]!r} gives {amount}, "
                f"but must give {self.wanted}. Change it, or drop such rows with where"
            )
        return sql


class Weight(Amount):
    wanted = "a finite number, 0 or more"
    is_wrong = "amount is null or amount < 0 or not isfinite(amount)"
