"""Which files and columns a user's query names, by DuckDB's own parser."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipelines.sources.base import path_from
from pipelines.sources.tables.side import side_database
from pipelines.warehouse.database import Database, ParseTree
from recsys.errors import Problem

_READERS = {
    *("read_csv", "read_csv_auto", "read_parquet", "parquet_scan", "read_xlsx", "read_duckdb"),
    *("read_json", "read_json_auto", "read_ndjson", "read_ndjson_auto"),
}
_GENERATORS = {"range", "generate_series", "unnest", "json_each", "json_tree"}
# DuckDB's names for our keys.
_SYNONYMS = {"delim": "separator", "sep": "separator", "names": "columns", "table_name": "table"}
_ALWAYS_TRUE = {"all_varchar", "header", "auto_detect", "union_by_name", "hive_partitioning"}
_LAST_SEMICOLON = re.compile(r";(\s|--[^\n']*$)*\Z", re.MULTILINE)


def without_last_semicolon(query: str) -> str:
    """Return a query that can stand inside another."""
    return _LAST_SEMICOLON.sub("", query)


@dataclass(frozen=True)
class Reference:
    """A place where a query reads files."""

    paths: tuple[Path, ...]
    """Files or globs."""
    layout: dict[str, Any] = field(default_factory=dict)
    """The keys that hold for these files alone."""


class ParsedQuery:
    def __init__(self, text: str, folder: Path) -> None:
        self._folder = folder
        self.nodes: list[ParseTree] = []
        self._tree = self._parse(text)
        self.references: dict[str, Reference] = {}
        """By the name of the relation that stands for each in `sql`."""
        own = {cte["key"].lower() for node in self.nodes for cte in _ctes(node)}
        for node in self.nodes:
            if node.get("type") == "TABLE_FUNCTION":
                self._read_function(node)
            elif node.get("type") == "BASE_TABLE" and node["table_name"].lower() not in own:
                self._read_name(node)

    def sql(self, db: Database) -> str:
        """Return the query, with a relation's name in place of each file."""
        return db.value("select json_deserialize_sql(?)", json.dumps(self._tree))

    @property
    def columns(self) -> set[str]:
        """The names that it uses for columns, whether a file's or its own."""
        joined = {name for node in self.nodes for name in node.get("using_columns", ())}
        return joined | {node["column_names"][-1] for node in self.nodes if "column_names" in node}

    def _parse(self, text: str) -> ParseTree:
        def collect(node: ParseTree) -> ParseTree:
            self.nodes.append(node)
            return node

        try:
            serialised = side_database().value("select json_serialize_sql(?)", text)
            tree: ParseTree = json.loads(serialised, object_hook=collect)
        except RecursionError as error:
            raise Problem("it is nested too deeply") from error
        if tree["error"] and tree["error_type"] == "parser":
            raise Problem(tree["error_message"].splitlines()[0])
        if tree["error"] or len(tree["statements"]) != 1:
            raise Problem("it must be one SELECT, as a query can only read")
        return tree

    def _read_name(self, node: ParseTree) -> None:
        name = ".".join(node["qualified_name"]["path"])
        if not (Path(name).suffix or (self._folder / name).is_file()):
            raise Problem(
                f"\"{name}\" is not a file. Name one in quotes, as in from 'orders.csv'; for "
                "a table in PostgreSQL, set database"
            )
        node["alias"] = node["alias"] or Path(name).name.partition(".")[0]  # as DuckDB does
        self._stand_in(node, [name], {})

    def _read_function(self, node: ParseTree) -> None:
        function = node["function"]["function_name"]
        if function in _GENERATORS:
            return
        if function not in _READERS or not node["function"]["arguments"]:
            raise Problem(f"{function}() cannot be used. Name a file, as in from 'orders.csv'")
        first, *options = node["function"]["arguments"]
        names = _constant(first["expression"])
        names = names if isinstance(names, list) else [names]
        if not (names and all(isinstance(name, str) for name in names)):
            raise Problem(f"{function}() must be given its files' names in quotes")
        self._stand_in(node, names, _layout(function, dict(map(_option, options))))

    def _stand_in(self, node: ParseTree, names: list[str], layout: dict[str, Any]) -> None:
        if any("://" in name for name in names):
            raise Problem("it names a URL, but can read only local files")
        reference = Reference(tuple(path_from(self._folder, name) for name in names), layout)
        known = (name for name, other in self.references.items() if other == reference)
        relation = next(known, f"_file{len(self.references)}")
        self.references[relation] = reference
        kept = {key: node[key] for key in ("alias", "sample", "column_name_alias")}
        node.clear()
        node.update(kept, type="BASE_TABLE", table_name=relation)


def _ctes(node: ParseTree) -> list[ParseTree]:
    return node.get("cte_map", {}).get("map", [])


def _layout(function: str, options: dict[str, Any]) -> dict[str, Any]:
    """Return a reader's options as our keys, less those that ask for what happens anyway."""
    layout = {}
    for key, value in options.items():
        if key in _ALWAYS_TRUE and value is True:
            continue
        if key == "header" and value is False and options.keys() & {"names", "columns"}:
            continue
        if value is None:
            raise Problem(
                f"{function}() cannot take that {key}. Ids keep their spelling without it; to "
                "give a column a type, cast it, as in price::double"
            )
        layout[_SYNONYMS.get(key, key)] = value
    return layout


def _option(argument: ParseTree) -> tuple[str, Any]:
    """Read `key = value` or `key := value`."""
    expression = argument["expression"]
    if expression["type"] == "COMPARE_EQUAL" and "column_names" in expression["left"]:
        return expression["left"]["column_names"][-1].lower(), _constant(expression["right"])
    return (argument.get("name") or expression["alias"]).lower(), _constant(expression)


def _constant(node: ParseTree) -> Any:
    """Return text, a truth or a list of those. None for anything else."""
    if node.get("function_name") == "list_value":
        return [_constant(argument["expression"]) for argument in node["arguments"]]
    literal = node.get("literal", {})
    if literal.get("kind") == "BOOLEAN":
        return literal["text"].lower() == "true"
    return literal["text"] if literal.get("kind") == "STRING" else None
