"""What `recsys sql` prints."""

import shutil
import sys
import textwrap
from collections import defaultdict

from pipelines.warehouse.database import Database, DatabaseError
from pipelines.warehouse.spreadsheet import stream_csv
from recsys.errors import Problem

_SHOWN_ROWS = 1000
_RELATIONS = """
    select view_name as name, 'view' as kind, comment from duckdb_views() where not internal
    union all
    select table_name, 'table', comment from duckdb_tables()
    union all
    select format('{}({})', function_name, array_to_string(parameters, ', ')), 'macro', comment
    from duckdb_functions()
    where not internal
    order by kind desc, name
"""
_COLUMNS = "select table_name, column_name, comment from duckdb_columns() order by column_index"


def answer(db: Database, query: str, format_name: str, verbatim: bool) -> None:
    try:
        rows = db.query(query)
        if rows is None:  # a statement such as COPY
            return
        if format_name == "csv":
            stream_csv(rows, sys.stdout.buffer, verbatim=verbatim)
        else:
            rows.show(max_rows=_SHOWN_ROWS, max_width=None if sys.stdout.isatty() else 10**6)
    except DatabaseError as error:
        raise Problem(str(error)) from error


def describe(db: Database) -> None:
    width = min(shutil.get_terminal_size().columns, 100)
    columns = defaultdict(list)
    for relation, column, meaning in db.rows(_COLUMNS):
        columns[relation].append(f"    {column:<20} {meaning}")
    for relation, kind, meaning in db.rows(_RELATIONS):
        print(textwrap.fill(f"{relation} ({kind}): {meaning}", width, subsequent_indent="  "))
        for line in columns[relation]:
            print(textwrap.fill(line, width, subsequent_indent=" " * 25))
        print()
