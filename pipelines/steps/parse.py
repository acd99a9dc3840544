"""Reads queries with DuckDB's own parser."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

from pipelines.warehouse.database import Database

Node = dict[str, Any]
_BUILT_IN = {"range", "unnest", "generate_series"}


def relations_read(sql: str) -> tuple[str, ...]:
    """Return the tables, views and table macros that a SELECT reads."""
    read: set[str] = set()
    local: set[str] = set()

    def visit(node: Node) -> Node:
        if node.get("type") == "BASE_TABLE":
            read.add(".".join(filter(None, [node["schema_name"], node["table_name"]])).lower())
        elif node.get("type") == "TABLE_FUNCTION":
            read.add(node["function"]["function_name"])
        local.update(cte["key"].lower() for cte in node.get("cte_map", {}).get("map", []))
        return node

    statements_of(sql, visit)
    return tuple(sorted(read - local - {f"recurring.{name}" for name in local} - _BUILT_IN))


def statements_of(sql: str, visit: Callable[[Node], Node] | None = None) -> list[Node]:
    """Return the tree of each SELECT, or raise a ValueError."""
    tree = json.loads(_parser().value("select json_serialize_sql(?)", sql), object_hook=visit)
    if tree["error"]:
        raise ValueError(f"{tree['error_message']} in\n{sql}")
    return [statement["node"] for statement in tree["statements"]]


def sql_of(select: Node) -> str:
    tree = {"error": False, "statements": [{"node": select}]}
    return _parser().value("select json_deserialize_sql(?::json)", json.dumps(tree))


@cache
def _parser() -> Database:
    return Database()
