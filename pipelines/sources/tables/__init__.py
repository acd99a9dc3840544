"""Reads users' files as tables of text. Nothing is guessed about a value's type."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pipelines.sources.tables.delimited import delimited_table
from pipelines.sources.tables.json_lines import json_table
from pipelines.sources.tables.table import Table
from pipelines.sources.tables.text import utf8_copy
from pipelines.warehouse.database import Database


@contextmanager
def open_table(db: Database, path: Path, encoding: str, wanted: Sequence[str]) -> Iterator[Table]:
    """Yield a file as a table that has the `wanted` columns."""
    with utf8_copy(path, encoding) as copy:
        if {".jsonl", ".ndjson"} & {suffix.lower() for suffix in path.suffixes}:
            yield json_table(db, path, copy)
        else:
            yield delimited_table(path, copy, wanted)
