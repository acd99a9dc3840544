"""Parquet files and DuckDB tables, whose columns have types."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from glob import escape
from pathlib import Path
from urllib.parse import unquote

from duckdb.sqltypes import DuckDBPyType

from pipelines.sources.tables import limits
from pipelines.sources.tables.layout import NeedsSetting
from pipelines.sources.tables.table import InputTable, by_name, loosely, require_width
from pipelines.sources.tables.text import scratch_file
from pipelines.warehouse.database import Database, DatabaseError, identifier, literal
from recsys.errors import Problem

_FRACTIONAL = ("float", "double", "decimal")
_NO_VALUE = ("NULL", "__HIVE_DEFAULT_PARTITION__")


def read_parquet(*files: Path) -> str:
    """Return SQL that reads just these files, and takes no column from a folder's name."""
    names = ", ".join(literal(escape(str(file))) for file in files)
    return f"read_parquet([{names}], hive_partitioning = false, union_by_name = true)"


@contextmanager
def parquet_table(db: Database, path: Path) -> Iterator[InputTable]:
    """A folder such as month=3 gives a column, but only to a file that lacks it."""
    with scratch_file(path):
        table = typed_table(db, str(path), path)
        folders = {name: [sql] for name, sql in _partitions(path) if not table.has(name)}
        yield replace(table, columns={**table.columns, **folders})


def _partitions(path: Path) -> Iterator[tuple[str, str]]:
    for folder in path.parent.parts:
        name, _, value = map(unquote, folder.partition("="))
        if name and value:
            yield name, "null::varchar" if value in _NO_VALUE else literal(value)


@contextmanager
def database_table(db: Database, path: Path, table: str | None) -> Iterator[InputTable]:
    """The table goes by way of Parquet, so that the user's database is held only briefly."""
    with scratch_file(path) as copy:
        name = _export(path, table, copy)
        yield typed_table(db, f'{path}, table "{name}"', copy)


def typed_table(db: Database, origin: str, file: Path) -> InputTable:
    rows = read_parquet(file)
    try:
        relation = db.query(f"from {rows}")
    except DatabaseError as error:
        raise Problem(f"{origin} is not a whole Parquet file") from error
    require_width(origin, len(relation.columns))
    columns = by_name(
        column
        for name, kind in zip(relation.columns, relation.types, strict=True)
        for column in _as_text(origin, name, identifier(name), kind)
    )
    is_data = " or ".join(f"{identifier(name)} is not null" for name in relation.columns)
    typed = by_name((name, identifier(name)) for name in relation.columns)
    kinds = zip(relation.columns, relation.types, strict=True)
    numeric = {loosely(name) for name, kind in kinds if kind.id in _FRACTIONAL}
    return InputTable(origin, rows, columns, f"({is_data})", typed=typed, numeric=numeric)


def without_zero_fraction(text: str) -> str:
    """Return SQL for a number's text. Whole numbers with gaps among them are saved as floats."""
    return f"nullif(regexp_replace({text}, '\\.0+$', ''), 'nan')"


def _export(path: Path, table: str | None, copy: Path) -> str:
    try:
        with Database(path, read_only=True) as theirs:
            tables = {
                name if schema == "main" else f"{schema}.{name}": (schema, name)
                for schema, name in theirs.rows(
                    "select table_schema, table_name from information_schema.tables order by all"
                )
            }
            name = _choose(path, list(tables), table)
            relation = ".".join(map(identifier, tables[name]))
            theirs.run(f"copy (from {relation}) to {literal(copy)} (format parquet)")
    except DatabaseError as error:
        cause = str(error).splitlines()[0]
        raise Problem(f"{path} cannot be read as a DuckDB database: {cause}") from error
    return name


def _choose(path: Path, tables: list[str], table: str | None) -> str:
    if not tables:
        raise Problem(f"{path} has no tables")
    found = [name for name in tables if table is None or name.casefold() == table.casefold()]
    if len(found) != 1:
        cause = f'has no table "{table}"' if table else "has several tables"
        raise NeedsSetting(f"{path} {cause}", "table", *tables)
    return found[0]


def _as_text(
    origin: str, name: str, sql: str, kind: DuckDBPyType, depth: int = 1
) -> Iterator[tuple[str, str]]:
    if depth > limits.NESTING:
        raise Problem(f"{origin} is nested over {limits.NESTING} deep, which is the limit")
    if kind.id == "struct":
        for field, inner in kind.children:
            assert isinstance(inner, DuckDBPyType)
            member = f"{sql}[{literal(field)}]"
            yield from _as_text(origin, f"{name}.{field}", member, inner, depth + 1)
    elif kind.id in ("list", "array"):
        yield name, f"{sql}::varchar[]"
    elif kind.id in _FRACTIONAL:
        yield name, without_zero_fraction(f"{sql}::varchar")
    else:
        yield name, f"{sql}::varchar"
