"""CSV and its relatives. DuckDB's sniffer is not used: it drops rows and retypes ids silently."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from pathlib import Path

from pipelines.sources.tables.table import Table, loosely
from pipelines.warehouse.database import literal
from recsys.errors import Problem

SEPARATORS = ",;\t|"
_HEADER_ROWS = 30  # how far down the header may be, under titles and empty rows
_HEAD_CHARACTERS = 2**20


@dataclass(frozen=True)
class _Header:
    separator: str
    row: int
    names: list[str]


def read_csv(path: Path, separator: str, width: int, *, skip: int = 0, quote: str = '"') -> str:
    """Return SQL that reads a file as text columns c0, c1 and so on, and stops at a bad row."""
    columns = ", ".join(f"c{index}: 'varchar'" for index in range(width))
    return (
        f"read_csv({literal(path)}, auto_detect = false, header = false, skip = {skip}, "
        f"delim = {literal(separator)}, quote = {literal(quote)}, escape = {literal(quote)}, "
        f"columns = {{{columns}}})"
    )


def delimited_table(path: Path, copy: Path, wanted: Sequence[str]) -> Table:
    """The header is the first row that, split at some separator, has the most wanted names."""
    with copy.open(encoding="utf-8") as file:
        head = file.read(_HEAD_CHARACTERS)
    sought = {loosely(name) for name in wanted}
    header = max(
        _possible_headers(head),
        key=lambda it: (len(sought & set(map(loosely, it.names))), len(it.names) > 1, -it.row),
        default=None,
    )
    if header is None:
        raise Problem(f"{path} is empty")
    columns: dict[str, list[str]] = {}
    for index, name in enumerate(header.names):
        columns.setdefault(name, []).append(f"c{index}")
    rows = read_csv(copy, header.separator, len(header.names), skip=header.row + 1)
    return Table(path, rows, columns)


def _possible_headers(head: str) -> Iterator[_Header]:
    for separator in SEPARATORS:
        rows = csv.reader(StringIO(head), delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):  # the wrong separator can make one endless field
            for row, names in enumerate(islice(rows, _HEADER_ROWS)):
                if any(names):
                    yield _Header(separator, row, names)
