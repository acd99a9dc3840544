"""Reads a query's dependencies with DuckDB's own parser."""

import json
from functools import cache
from typing import Any

from pipelines.warehouse.database import Database

_BUILT_IN = {"range", "unnest", "generate_series"}


def relations_read(sql: str) -> tuple[str, ...]:
    """Return the tables, views and table macros that a SELECT reads."""
    read: set[str] = set()
    local: set[str] = set()

    def visit(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("type") == "BASE_TABLE":
            read.add(".".join(filter(None, [node["schema_name"], node["table_name"]])))
        elif node.get("type") == "TABLE_FUNCTION":
            read.add(node["function"]["function_name"])
        local.update(cte["key"] for cte in node.get("cte_map", {}).get("map", []))
        return node

    tree = json.loads(_parser().value("select json_serialize_sql(?)", sql), object_hook=visit)
    if tree["error"]:
        raise ValueError(f"{tree['error_message']} in\n{sql}")
    return tuple(sorted(read - local - {f"recurring.{name}" for name in local} - _BUILT_IN))


@cache
def _parser() -> Database:
    return Database()
