"""CSV in which text stays text when a spreadsheet opens it."""

import csv
import re
from typing import TextIO

from duckdb import DuckDBPyRelation

_FORMULA = re.compile(r"(?![+-]?\d+(\.\d+)?(e[+-]?\d+)?\Z)(\s*[=+@-]|[\t\r])")


def write_csv(rows: DuckDBPyRelation, file: TextIO, *, verbatim: bool) -> None:
    """Unless `verbatim`, put an apostrophe before any cell that would run as a formula."""

    def guarded(cell: str | None) -> str | None:
        return f"'{cell}" if cell and not verbatim and _FORMULA.match(cell) else cell

    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(guarded, rows.columns))
    writer.writerows(map(guarded, row) for row in rows.project("columns(*)::varchar").iter_rows())
