"""What an SQL expression's operands must be, numbers, times or text, for it to make sense."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pipelines.sources.tables.spellings import NUMBER, TIME, TRUTH, Kind
from pipelines.warehouse.database import ParseTree

_ARITHMETIC = {
    *("+", "-", "*", "/", "//", "%", "^", "**", "abs", "round", "floor", "ceil", "ceiling"),
    *("trunc", "sign", "sqrt", "pow", "power", "exp", "ln", "log", "log2", "log10"),
    *("isfinite", "isnan"),
}
_ON_TIMES = {
    *("year", "quarter", "month", "week", "day", "dayofweek", "isodow", "hour", "epoch", "age"),
    *("date_part", "date_trunc", "date_diff", "datediff", "date_sub", "strftime"),
}
_CHOICES = {"greatest", "least", "nullif", "ifnull"}
_CLOCK_FUNCTIONS = {"now", "today", "ago", "get_current_timestamp", "transaction_timestamp"}
_CLOCK_WORDS = {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}
_INTERVAL = re.compile(r"to_(year|quarter|month|week|day|hour|minute|second)s|interval")
_NUMERIC_TYPE = re.compile(r"(?!interval).*int.*|double|float.*|real|decimal|numeric")
_NUMERAL = re.compile(r"-?[\d.]+")


def column_name(node: ParseTree) -> str | None:
    """Return the column that a node names. Outside quotes, `current_date` is not one."""
    if node["class"] != "COLUMN_REF":
        return None
    name = ".".join(node["column_names"])
    is_bare = node["query_location_length"] == len(name)
    return None if is_bare and name.lower() in _CLOCK_WORDS else name


def typed_operands(
    node: ParseTree, own: Kind | None, time_column: str | None
) -> list[tuple[ParseTree, Kind | None]]:
    """Pair each operand with its kind, given that the node must be of kind `own`. None is text."""
    conditions, operands = _conditions_and_operands(node)
    kind = _shared_kind(node, operands, own, time_column)
    truths = [(condition, TRUTH) for condition in conditions]
    return truths + [(operand, kind) for operand in operands]


def _conditions_and_operands(node: ParseTree) -> tuple[list[ParseTree], list[ParseTree]]:
    if node["class"] == "CASE":
        checks = node["case_checks"]
        results = [*(check["then_expr"] for check in checks), node["else_expr"]]
        return [check["when_expr"] for check in checks], results
    parts = list(children(node))
    if node["class"] == "CONJUNCTION" or node["type"] == "OPERATOR_NOT":
        return parts, []
    if node.get("function_name") == "if":
        return parts[:1], parts[1:]
    return [], parts


def _shared_kind(
    node: ParseTree, operands: Sequence[ParseTree], own: Kind | None, time_column: str | None
) -> Kind | None:
    function = node.get("function_name")
    if node["class"] == "CAST":
        return evident_kind(node)
    if function in _ARITHMETIC:
        return TIME if any(map(_is_temporal, operands)) else NUMBER
    if function and not is_choice(node):
        return TIME if function in _ON_TIMES else None
    if kind := next(filter(None, map(evident_kind, operands)), None):
        return kind
    has_words = any(not _NUMERAL.fullmatch(text) for text in filter(None, map(_text, operands)))
    if is_choice(node):
        return None if has_words else own
    if not re.search("LESS|GREATER|BETWEEN", node["type"]):
        return None
    if time_column and time_column in map(column_name, operands):
        return TIME
    return None if has_words or "" in map(_text, operands) else NUMBER


def is_choice(node: ParseTree) -> bool:
    """Whether a node's value is that of one of its operands."""
    is_function = node.get("function_name") in {"if", *_CHOICES}
    return is_function or node["type"] in ("CASE_EXPR", "OPERATOR_COALESCE")


def evident_kind(node: ParseTree) -> Kind | None:
    """Return what an expression is, where that shows without the data."""
    if (text := _text(node)) is not None:
        return TIME if re.fullmatch(r"\d{4}-\d\d-\d\d([ T][\d:.]+)?", text) else None
    if node["class"] == "CONSTANT":
        return {"INTEGER": NUMBER, "NUMERIC": NUMBER, "BOOLEAN": TRUTH}.get(node["literal"]["kind"])
    if node["class"] == "COLUMN_REF":
        return None if column_name(node) else TIME
    if node["class"] == "CAST":
        if _type_name(node).startswith(("date", "timestamp")):
            return TIME
        return NUMBER if _NUMERIC_TYPE.fullmatch(_type_name(node)) else None
    function = node.get("function_name")
    if function in _ARITHMETIC:
        return TIME if any(map(_is_temporal, children(node))) else NUMBER
    return TIME if function in _CLOCK_FUNCTIONS or function == "date_trunc" else None


def _is_temporal(node: ParseTree) -> bool:
    is_interval = _INTERVAL.fullmatch(node.get("function_name") or _type_name(node))
    return bool(is_interval) or evident_kind(node) is TIME


def _type_name(node: ParseTree) -> str:
    return node["type_expr"]["type_name"].lower() if node["class"] == "CAST" else ""


def _text(node: ParseTree) -> str | None:
    is_text = node["class"] == "CONSTANT" and node["literal"]["kind"] == "STRING"
    return node["literal"]["text"] if is_text else None


def children(parent: ParseTree | list[Any]) -> Iterator[ParseTree]:
    for child in parent.values() if isinstance(parent, dict) else parent:
        if isinstance(child, dict) and "class" in child:
            yield child
        elif isinstance(child, dict | list):
            yield from children(child)
