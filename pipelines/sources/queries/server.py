"""The connection to PostgreSQL. No message here, or error chained to one, holds part of its URL."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from pipelines.sources.queries.parsed import without_last_semicolon
from pipelines.sources.tables import limits
from pipelines.sources.tables.delimited import read_csv
from pipelines.sources.tables.table import InputTable, require_distinct, require_width
from pipelines.sources.tables.typed import typed_table, without_zero_fraction
from pipelines.warehouse.database import Database, identifier, literal
from recsys.errors import Problem

# The URL may set these otherwise. A server that vanishes is noticed within about a minute.
_DEFAULTS = {
    "connect_timeout": 15,
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
    "fallback_application_name": "recsys",
}
_BEGIN = (
    "begin isolation level repeatable read, read only; set local timezone = 'UTC'; "
    "set local datestyle = 'ISO'; set local extra_float_digits = 1"
)
# The driver's own words quote the host and the user, and of a malformed URL the password too.
_REFUSALS = {
    "password authentication failed": "the server refused the user name or the password",
    "no password supplied": "the server wants a password, and the URL has none",
    r"role .* (does not exist|is not permitted)": "the server has no such user who may log in",
    r"database .* does not exist": "the server has no database of that name",
    "permission denied for database": "the user may not connect to that database",
    "pg_hba.conf": "the server's pg_hba.conf does not admit this user from this machine",
    "too many|slots are reserved": "the server has too many connections",
    "database system is": "the server is starting or stopping",
    "resolve host|translate host": "the host's name is unknown",
    "timeout|timed out": "the server did not answer in time",
    "refused|No such file": "no server is listening at that host and port",
    "SSL|certificate": "no encrypted connection could be agreed; see sslmode and sslrootcert",
}
_FRACTIONAL = {psycopg.postgres.types[name].oid for name in ("float4", "float8", "numeric")}


def server_url(variable: str) -> str:
    if not (url := os.environ.get(variable, "").strip()):
        raise Problem(
            f"the environment variable {variable}, which database names, is not set. Set it to "
            "the server's URL, as in postgresql://USER:PASSWORD@HOST:5432/DATABASE"
        )
    return re.sub(r"^postgres(ql)?\+\w+:", "postgresql:", url)  # as SQLAlchemy writes it


@dataclass(frozen=True)
class Snapshot:
    connection: psycopg.Connection[Any]
    variable: str

    def read(self, db: Database, origin: str, sql: str, copy: Path) -> InputTable:
        """Store a query's rows at `copy`, as text or lists of text."""
        sql, text = without_last_semicolon(sql), copy.with_suffix(".csv")
        try:
            columns = self._describe(origin, sql)
            arrays = self._array_types(columns)
            self._download(origin, sql, [column.type_code in arrays for column in columns], text)
        except psycopg.Error as error:
            raise self._explained(origin, error) from None
        values = []
        for index, column in enumerate(columns):
            value = f"c{index}"
            if column.type_code in arrays:
                value = f"{value} ->> '$[*]'"
            elif column.type_code in _FRACTIONAL:
                value = without_zero_fraction(value)
            values.append(f"{value} as {identifier(column.name)}")
        rows = read_csv(text, ",", len(columns), skip=1, parallel=False)
        select = f"select {', '.join(values)} from {rows}"
        # To keep their order, DuckDB would hold nearly all the rows in memory.
        db.run(f"copy ({select}) to {literal(copy)} (format parquet, preserve_order false)")
        text.unlink()
        return typed_table(db, origin, copy)

    def _describe(self, origin: str, sql: str) -> list[psycopg.Column]:
        """The server declares a cursor only for one statement that only reads."""
        with self.connection.cursor("recsys") as cursor:
            columns = cursor.execute(sql.encode()).description or []
        if not columns:
            raise Problem(f"{origin} gives no columns")
        require_width(origin, len(columns))
        require_distinct(origin, [column.name for column in columns])
        return columns

    def _array_types(self, columns: list[psycopg.Column]) -> set[int]:
        query = (
            "select oid from pg_catalog.pg_type where typcategory = 'A' and oid = any(%s::oid[])"
        )
        found = self.connection.execute(query, [[column.type_code for column in columns]])
        return {oid for (oid,) in found}

    def _download(self, origin: str, sql: str, are_arrays: list[bool], target: Path) -> None:
        names = [f"c{index}" for index in range(len(are_arrays))]
        values = (
            f"to_json({name})" if is_array else f"{name}::text"
            for name, is_array in zip(names, are_arrays, strict=True)
        )
        select = f"select {', '.join(values)} from (\n{sql}\n) as query ({', '.join(names)})"
        statement = f"copy ({select}) to stdout (format csv, header)".encode()
        with self.connection.cursor().copy(statement) as rows, target.open("wb") as file:
            for row in rows:
                if len(row) >= limits.ROW_BYTES:  # DuckDB might drop it silently
                    raise Problem(f"{origin} gives a row {limits.OVERLONG}")
                file.write(row)

    def _explained(self, origin: str, error: psycopg.Error) -> Problem:
        if self.connection.closed or not error.sqlstate:
            return Problem(
                f"the connection to the PostgreSQL server in {self.variable} was lost while "
                f"reading {origin}. Any earlier results are as they were; run again once the "
                "server is back"
            )
        said = ". ".join(filter(None, [error.diag.message_primary, error.diag.message_hint]))
        if error.sqlstate in ("42601", "0A000", "25006"):  # syntax, unsupported, or a write
            said = f"{said.rstrip('.')}. It must be one SELECT in PostgreSQL's SQL, and only read"
        return Problem(f"{origin} cannot be run: PostgreSQL says: {said}")


@contextmanager
def snapshot(variable: str) -> Iterator[Snapshot]:
    """Closing the connection ends its transaction, so nothing is ever committed."""
    with closing(_connect(variable)) as connection:
        yield Snapshot(connection, variable)


def _connect(variable: str) -> psycopg.Connection[Any]:
    try:
        given = conninfo_to_dict(server_url(variable))
    except (psycopg.Error, UnicodeError):
        raise Problem(
            f"{variable} does not hold a PostgreSQL URL. Write it as "
            "postgresql://USER:PASSWORD@HOST:5432/DATABASE, with any @, / or % in the password "
            "as %40, %2F or %25"
        ) from None
    options: dict[str, Any] = {**_DEFAULTS, **given, "client_encoding": "utf8"}
    try:
        connection = psycopg.connect(autocommit=True, prepare_threshold=None, **options)
        connection.execute(_BEGIN)
    except (psycopg.Error, UnicodeError) as error:
        causes = (cause for sign, cause in _REFUSALS.items() if re.search(sign, str(error)))
        cause = next(causes, "the connection failed; psql with the same URL will say why")
        raise Problem(f"cannot connect to the PostgreSQL server in {variable}: {cause}") from None
    return connection
