"""A digest of a table's rows, whatever their order."""

import re

from pipelines.warehouse.database import Database, identifier
from pipelines.warehouse.fingerprint import digest

_ONE_WORD = re.compile(r"BOOLEAN|U?(TINYINT|SMALLINT|INTEGER|BIGINT)|FLOAT|DOUBLE|DATE|TIMESTAMP")


def rows_digest(db: Database, table: str) -> str:
    columns = db.columns(table)
    values = ", ".join(_hashable(identifier(name), kind) for name, kind in columns.items())
    totals = db.rows(f"select count(*), sum(hash(hash({values}))) from {table}")
    return digest(columns, totals)


def _hashable(column: str, kind: str) -> str:
    """DuckDB's hash is sound only for values of one machine word.

    It runs adjacent lists together, so all else is hashed as text. Of text, it barely mixes the
    end of each eight bytes, so text is hashed again four bytes along. MD5 takes 20 times as long.
    """
    if _ONE_WORD.fullmatch(kind):
        return column
    text = column if kind == "VARCHAR" else f"to_json({column})::varchar"
    return f"{text}, '....' || {text}"
