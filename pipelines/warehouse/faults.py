"""Plain messages for what can befall any query or write."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from pipelines.interrupts import interruptible
from recsys.errors import Problem


class Corruption(Problem):
    """A database that opened turned out to be damaged."""


def is_corruption(error: Exception) -> bool:
    return "Corrupt database file" in str(error)


@contextmanager
def explained_faults(folder: Path) -> Iterator[None]:
    """Turn a full disk, a lack of memory or a damaged file into a `Problem`."""
    try:
        with interruptible():
            yield
    except (duckdb.Error, OSError, MemoryError) as error:
        if "No space left" in str(error) or "quota exceeded" in str(error):
            cause = f"the disk is full, under {folder} or the temporary folder"
        elif isinstance(error, MemoryError | duckdb.OutOfMemoryException):
            cause = "memory ran out; if the machine has more, raise compute.sql_memory_gb"
        elif is_corruption(error):
            raise Corruption(
                f"a database under {folder} or among the inputs is damaged; run the study again. "
                f"DuckDB says: {error}"
            ) from error
        elif isinstance(
            error, duckdb.IOException | duckdb.TransactionException | duckdb.FatalException
        ):
            cause = str(error)
        else:
            raise
        raise Problem(f"{cause}. Any earlier results are as they were") from error
