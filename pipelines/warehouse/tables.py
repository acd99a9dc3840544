"""Small tables from Python values, and comments on relations."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pipelines.warehouse.database import Database, identifier, literal


class Column(NamedTuple):
    type: str
    meaning: str


def create_table(
    db: Database, name: str, columns: Mapping[str, Column], rows: Sequence[Mapping[str, Any]]
) -> None:
    """Values are matched to columns by name, never by position."""
    structure = literal(json.dumps([{column: spec.type for column, spec in columns.items()}]))
    db.run(
        f"create table {name} as "
        f"select unnest(row) from (select unnest(from_json_strict(?, {structure})) as row)",
        json.dumps(rows),
    )


def create_described(
    db: Database,
    name: str,
    description: str,
    rows: Sequence[Mapping[str, Any]],
    /,
    **columns: Column,
) -> None:
    create_table(db, name, columns, rows)
    comment(db, "table", name, description, {key: spec.meaning for key, spec in columns.items()})


def comment(db: Database, kind: str, name: str, text: str, columns: Mapping[str, str]) -> None:
    """Describe a relation and every one of its columns."""
    if kind == "macro":
        db.run(f"comment on macro table {name} is {literal(text)}")
        return
    on_columns = (
        f"comment on column {name}.{identifier(column)} is {literal(columns[column])}"
        for column in db.columns(name)
    )
    db.run(";".join([f"comment on {kind} {name} is {literal(text)}", *on_columns]))
