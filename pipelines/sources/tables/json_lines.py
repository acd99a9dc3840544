"""JSON Lines: one object a line."""

from pathlib import Path

from pipelines.sources.tables.table import Table
from pipelines.warehouse.database import Database, literal
from recsys.errors import Problem


def json_table(db: Database, path: Path, copy: Path) -> Table:
    """A key is a column of lists if any object, however late, holds a list under it."""
    rows = f"read_ndjson_objects({literal(copy)})"
    keys = db.rows(
        f"select key, bool_or(type = 'ARRAY') from {rows} as line, json_each(line.json) "
        "where json_type(line.json) = 'OBJECT' group by key order by min(id), key"
    )
    if not keys:
        raise Problem(f"{path} holds no JSON objects")
    return Table(path, rows, {key: [_value(key, is_list=is_list)] for key, is_list in keys})


def _value(key: str, *, is_list: bool) -> str:
    pointer = literal("/" + key.replace("~", "~0").replace("/", "~1"))
    text, kind = f"(json ->> {pointer})", f"json_type(json, {pointer})"
    if is_list:
        return (
            f"case when {kind} = 'ARRAY' then (json -> {pointer}) ->> '$[*]' "
            f"when {text} is not null then [{text}] end"
        )
    # Data frames write a column of whole numbers with gaps as floats.
    return f"if({kind} = 'DOUBLE', regexp_replace({text}, '\\.0$', ''), {text})"
