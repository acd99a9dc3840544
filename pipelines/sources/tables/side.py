"""For trying out users' SQL and files, which may well fail."""

from functools import cache

import duckdb

from pipelines.warehouse.database import Database

MISTAKES = (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError)
"""What a user's SQL can cause. Not a full disk or a lack of memory, which are no fault of its."""


@cache
def side_database() -> Database:
    """For parsing, and for reads that may fail, since an error would end a step's transaction."""
    return Database()
