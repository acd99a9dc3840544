"""Reads queries with DuckDB's own parser."""

import json
from collections.abc import Iterator
from functools import cache

from pipelines.warehouse.database import Database, ParseTree

_BUILT_IN = {"range", "unnest", "generate_series"}


def relations_read(sql: str) -> tuple[str, ...]:
    """Return the tables, views and table macros that a SELECT reads."""
    return tuple(sorted(set(_reads(statements_of(sql), set())) - _BUILT_IN))


def _reads(tree: object, local: set[str]) -> Iterator[str]:
    """A `with` hides a relation only from what follows it, so `with a as (from a)` reads a."""
    if isinstance(tree, list):
        for node in tree:
            yield from _reads(node, local)
    if not isinstance(tree, dict):
        return
    if tree.get("type") == "RECURSIVE_CTE_NODE":
        local = local | {name := tree["cte_name"].lower(), f"recurring.{name}"}
    for cte in tree.get("cte_map", {}).get("map", []):
        yield from _reads(cte["value"], local)
        local = local | {cte["key"].lower()}
    if tree.get("type") == "BASE_TABLE":
        name = ".".join(filter(None, [tree["schema_name"], tree["table_name"]]))
        yield from {name.lower()} - local
    elif tree.get("type") == "TABLE_FUNCTION":
        yield tree["function"]["function_name"]
    yield from _reads([value for key, value in tree.items() if key != "cte_map"], local)


def statements_of(sql: str) -> list[ParseTree]:
    """Return the tree of each SELECT, or raise a ValueError."""
    tree = json.loads(_parser().value("select json_serialize_sql(?)", sql))
    if tree["error"]:
        raise ValueError(f"{tree['error_message']} in\n{sql}")
    return [statement["node"] for statement in tree["statements"]]


def sql_of(select: ParseTree) -> str:
    tree = {"error": False, "statements": [{"node": select}]}
    return _parser().value("select json_deserialize_sql(?::json)", json.dumps(tree))


@cache
def _parser() -> Database:
    return Database()
