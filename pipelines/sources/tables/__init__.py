"""Reads users' files as tables of text. Nothing is guessed about a value's type."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pipelines.sources.compressed import UNPACKERS
from pipelines.sources.tables.delimited import delimited_table
from pipelines.sources.tables.json_records import json_table
from pipelines.sources.tables.layout import Layout
from pipelines.sources.tables.table import InputTable
from pipelines.sources.tables.text import scratch_file
from pipelines.sources.tables.typed import database_table, parquet_table
from pipelines.warehouse.database import Database
from recsys.errors import Problem

_JSON = {".json", ".jsonl", ".ndjson"}
_PARQUET = {".parquet", ".pq"}
_DATABASES = {".duckdb", ".ddb", ".db"}
_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_BINARY = _PARQUET | _DATABASES | _WORKBOOKS
_ARCHIVES = {".zip", ".tar", ".tgz", ".7z", ".rar", ".zst"}


def is_database(path: Path) -> bool:
    return path.suffix.lower() in _DATABASES


@contextmanager
def open_tables(
    db: Database, path: Path, layout: Layout, wanted: Collection[str]
) -> Iterator[list[InputTable]]:
    """Yield a file's table, or one for each of its chosen sheets. `wanted` finds the header."""
    is_packed = path.suffix.lower() in UNPACKERS
    suffix = (path.with_suffix("") if is_packed else path).suffix.lower()
    if suffix in _ARCHIVES or (is_packed and suffix in _BINARY):
        raise Problem(f"{path} is an archive; unpack it and name the file inside")
    with ExitStack() as stack:
        if suffix in _WORKBOOKS:
            from pipelines.sources.tables.workbook import workbook_tables  # imports polars

            yield workbook_tables(path, stack.enter_context(scratch_file(path)), wanted, layout)
        elif suffix in _PARQUET:
            yield [stack.enter_context(parquet_table(db, path))]
        elif suffix in _DATABASES:
            yield [stack.enter_context(database_table(db, path, layout.table))]
        elif suffix in _JSON:
            yield [stack.enter_context(json_table(db, path, layout.encoding))]
        else:
            yield [stack.enter_context(delimited_table(path, wanted, layout))]


@contextmanager
def open_table(
    db: Database, path: Path, encoding: str, wanted: Collection[str]
) -> Iterator[InputTable]:
    """Yield a file that needs no settings but its encoding."""
    with open_tables(db, path, Layout(encoding=encoding), wanted) as (table,):
        yield table
