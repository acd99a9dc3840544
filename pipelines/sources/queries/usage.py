"""Which of the files' text columns a query uses as numbers or times.

As text, 10 sorts before 9 and 14/03/2024 after 02/04/2024, and DuckDB would say nothing.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from pipelines.sources.tables.operands import (
    children,
    evident_kind,
    is_choice,
    typed_operands,
)
from pipelines.sources.tables.rows import Rows
from pipelines.sources.tables.spellings import NUMBER, TIME
from pipelines.sources.tables.table import loosely
from pipelines.warehouse.database import ParseTree

_MEASURING = {
    *("sum", "avg", "mean", "median", "min", "max", "greatest", "least", "quantile_cont"),
    *("stddev", "to_timestamp", "epoch_ms"),
}
_PICKING = {"arg_max", "arg_min", "max_by", "min_by"}  # by the size of the second argument
_FOR_ANY_TYPE = {"count", "first", "last", "any_value", "list", "concat", *_PICKING}
_WHOLE = "0|-?[1-9][0-9]{0,17}"  # as a number, it is spelled just the same
_CODE = "0[0-9]+|[0-9]{19,}"

Columns = Sequence[tuple[Rows, str]]


class Usage:
    """It goes by a column's name, whichever file has it."""

    def __init__(self, nodes: Sequence[ParseTree], id_columns: Collection[str]) -> None:
        self._measured: set[str] = set()
        self._as_numbers: set[str] = set()
        self._as_times: set[str] = set()
        self._as_text: set[str] = set()
        self._cast: set[str] = set()
        for node in nodes:
            if "class" in node:
                self._note(node)
            elif "null_order" in node:  # a term of ORDER BY
                self._measured |= _names([node["expression"]])
        aliased = [node for node in nodes if "class" in node and node.get("alias")]
        self._ids = _with_sources(set(map(loosely, id_columns)), aliased)
        renamed = [node for node in aliased if node["class"] == "COLUMN_REF"]
        for names in (self._measured, self._as_numbers, self._as_times, self._as_text, self._cast):
            names |= _with_sources(names, renamed)

    def conversions(self, columns: Columns) -> list[str]:
        """Return SQL for each of some text columns of one name: all text, numbers or times."""
        texts = [rows.text(name) for rows, name in columns]
        key = loosely(columns[0][1])
        if key not in self._measured or key in self._as_text:
            return texts
        is_id = key in self._ids
        is_time = key in self._as_times and not is_id
        if is_time and key not in self._cast:  # it is compared with a date, so text will not do
            return [rows.read(name, TIME) for rows, name in columns]
        if not is_time and not _any_value(columns, f"not similar to '{_WHOLE}'"):
            return [f"{text}::bigint" for text in texts]
        if is_id or _any_value(columns, f"similar to '{_CODE}'"):
            return texts
        for kind in [TIME] if is_time else [NUMBER, TIME]:
            readings = [rows.reading(name, kind) for rows, name in columns]
            if not any(reading.unread for reading in readings):
                return [reading.sql for reading in readings]
        if key in self._as_numbers and key not in self._cast:  # this names the value at fault
            return [rows.read(name, NUMBER) for rows, name in columns]
        return texts

    def _note(self, node: ParseTree) -> None:
        operands = list(children(node.get("arguments", node)))  # not a window's or ORDER BY's
        names, function = _names(operands), node.get("function_name")
        kinds = [kind for operand, kind in typed_operands(node, None, None) if _names([operand])]
        if node["class"] == "CAST":
            self._cast |= names
            if evident_kind(node) is None:
                self._as_text |= names
        if TIME in kinds:
            self._as_times |= names
        compares_size = re.search("LESS|GREATER|BETWEEN", node["type"])
        if NUMBER in kinds and (not compares_size or NUMBER in map(evident_kind, operands)):
            self._as_numbers |= names
        if NUMBER in kinds or TIME in kinds or compares_size or function in _MEASURING:
            self._measured |= names
        elif function in _PICKING:
            self._measured |= _names(operands[1:2])
        elif node["class"] == "FUNCTION":
            if not (function in _FOR_ANY_TYPE or is_choice(node)):
                self._as_text |= names
        elif node["class"] == "COMPARISON" and len(names) == 2:  # or 007 would join 7
            self._as_text |= names


def _names(nodes: Iterable[ParseTree]) -> set[str]:
    return {loosely(node["column_names"][-1]) for node in nodes if node["class"] == "COLUMN_REF"}


def _with_sources(names: set[str], aliased: Sequence[ParseTree]) -> set[str]:
    """Add the columns that these are made from, however many times they were renamed."""
    making = (node for node in aliased if loosely(node["alias"]) in names)
    sources = {name for node in making for name in _names(_within(node))}
    return names if sources <= names else _with_sources(names | sources, aliased)


def _within(node: ParseTree) -> Iterator[ParseTree]:
    yield node
    for child in children(node):
        yield from _within(child)


def _any_value(columns: Columns, test: str) -> bool:
    return any(
        rows.db.rows(f"select 1 from {rows.sql} where {rows.text(name)} {test} limit 1")
        for rows, name in columns
    )
