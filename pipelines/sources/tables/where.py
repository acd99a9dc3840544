"""A user's filter: one SQL expression over columns that were read as text.

Each mention of a column is read as what it is used as, so `code like '5%' and code > 10` works.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pipelines.sources.tables.rows import Rows
from pipelines.sources.tables.spellings import NUMBER, TIME, TRUTH, Kind
from pipelines.warehouse.database import Database, DatabaseError
from recsys.errors import Problem

Node = dict[str, Any]

_FORBIDDEN = {"SUBQUERY", "STAR", "WINDOW", "PARAMETER", "POSITIONAL_REFERENCE", "LAMBDA"}
_ARITHMETIC = {"+", "-", "*", "/", "//", "%", "abs", "round", "floor", "ceil"}
_CALENDAR = {"year", "quarter", "month", "week", "day", "dayofweek", "isodow", "hour"}
_ON_TIMES = _CALENDAR | {"date_part", "date_trunc", "date_diff", "strftime"}
_NUMERIC_TYPE = re.compile(r".*int.*|double|float.*|real|decimal|numeric")


@dataclass(frozen=True)
class _Mention:
    node: Node
    name: str
    kind: Kind | None


class Where:
    def __init__(self, db: Database, expression: str, time_column: str | None) -> None:
        self._db, self._expression, self._time_column = db, expression, time_column
        try:
            self._tree = self._parse(f"select 1 where {expression}")
            query = self._tree["statements"][0]["node"]
            bare = self._parse("select 1")["statements"][0]["node"]
            same = (query.get(key) == bare[key] for key in bare.keys() - {"where_clause"})
            if len(self._tree["statements"]) > 1 or not all(same):
                raise self._refusal("it must be one condition")
            self._mentions = list(self._visit(query["where_clause"], TRUTH))
        except RecursionError as error:
            raise self._refusal("it is nested too deeply") from error

    @property
    def columns(self) -> list[str]:
        return [mention.name for mention in self._mentions]

    def sql(self, rows: Rows) -> str:
        """Return SQL for whether a row is kept. Stop if that turns on an unreadable value."""
        values, readings = [], []
        for index, mention in enumerate(self._mentions):
            mention.node["column_names"] = ["mentions", f"m{index}"]
            if mention.kind:
                readings.append(rows.reading(mention.name, mention.kind))
                values.append(f"m{index} := {readings[-1].sql}")
            else:
                read = rows.value if rows.is_list(mention.name) else rows.text
                values.append(f"m{index} := {read(mention.name)}")
        query = self._db.value("select json_deserialize_sql(?)", json.dumps(self._tree))
        condition = query.partition(" WHERE ")[2]
        mentions = f"struct_pack({', '.join(values)})" if values else "0"
        kept = f"list_transform([{mentions}], lambda mentions: ({condition})::boolean)[1]"
        try:
            self._db.run(f"select 1 from {rows.sql} where {kept} limit 0")
        except DatabaseError as error:
            raise self._refusal(str(error).splitlines()[0].partition(": ")[2]) from error
        for reading in readings:
            rows.require_read(reading, among=f"{kept} is null")
        return f"coalesce({kept}, false)"

    def _parse(self, query: str) -> Node:
        tree: Node = json.loads(self._db.value("select json_serialize_sql(?)", query))
        if tree["error"]:
            raise self._refusal(tree["error_message"].splitlines()[0])
        return tree

    def _refusal(self, cause: str) -> Problem:
        return Problem(
            f"where = {self._expression[:200]!r} cannot be used: {cause.rstrip('.')}. "
            "Text takes 'single quotes', and a column's name may take \"double quotes\""
        )

    def _visit(self, node: Node, kind: Kind | None) -> Iterator[_Mention]:
        if node["class"] in _FORBIDDEN:
            raise self._refusal("it may use only the values of one row")
        if node["class"] == "COLUMN_REF":
            yield _Mention(node, ".".join(node["column_names"]), kind)
        operands = list(_operands(node))
        for operand in operands:
            yield from self._visit(operand, self._operand_kind(node, operands, kind))

    def _operand_kind(self, node: Node, operands: list[Node], own: Kind | None) -> Kind | None:
        """Return what a node's operands must be for it to make sense. None is text."""
        if node["class"] == "CONJUNCTION" or node["type"] == "OPERATOR_NOT":
            return TRUTH
        if node["class"] == "CAST":
            return _evident_kind(node)
        if node["class"] == "FUNCTION":
            name = node["function_name"]
            return TIME if name in _ON_TIMES else NUMBER if name in _ARITHMETIC else None
        if kind := next(filter(None, map(_evident_kind, operands)), None):
            return kind
        if not re.search("LESS|GREATER|BETWEEN", node["type"]):
            return own if node["type"] == "OPERATOR_COALESCE" else None
        texts = [it["literal"]["text"] for it in operands if it["class"] == "CONSTANT"]
        if [self._time_column] in (it.get("column_names") for it in operands):
            return TIME
        return NUMBER if all(re.fullmatch(r"-?[\d.]+", text) for text in texts) else None


def _operands(parent: Node | list[Any]) -> Iterator[Node]:
    for child in parent.values() if isinstance(parent, dict) else parent:
        if isinstance(child, dict) and "class" in child:
            yield child
        elif isinstance(child, dict | list):
            yield from _operands(child)


def _evident_kind(node: Node) -> Kind | None:
    """Return what an expression is, where that shows without the data."""
    if node["class"] == "CONSTANT":
        literal = node["literal"]
        if literal["kind"] == "STRING":
            return TIME if re.fullmatch(r"\d{4}-\d\d-\d\d([ T][\d:.]+)?", literal["text"]) else None
        return {"INTEGER": NUMBER, "NUMERIC": NUMBER, "BOOLEAN": TRUTH}.get(literal["kind"])
    if node["class"] == "CAST":
        name = node["type_expr"]["type_name"].lower()
        if name.startswith(("date", "timestamp")):
            return TIME
        return NUMBER if _NUMERIC_TYPE.fullmatch(name) else None
    if node.get("function_name") in _ARITHMETIC:
        return TIME if TIME in map(_evident_kind, _operands(node)) else NUMBER
    return None
