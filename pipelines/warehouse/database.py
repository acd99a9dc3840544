"""A DuckDB connection, with the few ways in which the project talks to it."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import duckdb

from pipelines.interrupts import ON_CTRL_C
from pipelines.scratch import scratch_folder

if TYPE_CHECKING:
    import polars as pl

ParseTree = dict[str, Any]
"""A statement or any part of one, as DuckDB's parser gives it."""
DatabaseError = duckdb.Error
OutOfMemory = duckdb.OutOfMemoryException
UNKNOWN_NAME = (duckdb.CatalogException, duckdb.BinderException)
"""What a query raises for a relation or a column that is not there."""
# Older clients read it, and later formats take twenty times as long to compress long texts.
STORAGE_VERSION = "v1.2.0"


def complaint(error: DatabaseError) -> str | None:
    """Return DuckDB's account of bad input, less its advice on options. None for other faults."""
    if not isinstance(error, duckdb.InvalidInputException | duckdb.ConversionException):
        return None
    account = str(error).split(": ", 1)[-1].partition("Possible ")[0]
    return "; ".join(line.strip()[:200] for line in account.splitlines() if line.strip())


@contextmanager
def writable(path: Path) -> Iterator[Path]:
    """Yield where to open a database for writing, so that it ends up at `path`."""
    if "?" not in str(path):
        yield path
        return
    # DuckDB takes what follows a question mark for a URL's query, and misplaces its log.
    with scratch_folder() as folder:
        stand_in = Path(folder, path.name)
        if path.exists():
            shutil.move(path, stand_in)
        try:
            yield stand_in
        finally:
            if stand_in.exists():
                shutil.move(stand_in, path)


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: object) -> str:
    """Quote text for the places where DuckDB takes no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


class Database:
    def __init__(self, path: Path | str = ":memory:", *, read_only: bool = False) -> None:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "storage_compatibility_version": STORAGE_VERSION,
        }
        self._take(duckdb.connect(path, read_only=read_only, config=config))

    def cursor(self) -> Self:
        """Return another connection to the same database, for another thread."""
        other = copy(self)
        other._take(self._connection.cursor())
        return other

    def _take(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        self.until_closed = ExitStack()
        """Holds whatever must last as long as the connection."""
        self.until_closed.callback(self._connection.close)
        ON_CTRL_C.add(self._interrupt)
        self.until_closed.callback(ON_CTRL_C.discard, self._interrupt)
        # In Jupyter without ipywidgets it is off already, and DuckDB refuses to set it.
        if self.value("select current_setting('enable_progress_bar')"):
            self.run("set enable_progress_bar = false")
        self.run("set timezone = 'UTC'")
        self.run("set storage_compatibility_version = 'latest'")  # it shapes parse trees too

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.until_closed.close()

    def run(self, sql: str, *parameters: object) -> None:
        self.rows(sql, *parameters)

    def rows(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        return self._connection.execute(sql, parameters).fetchall()

    def values(self, sql: str, *parameters: object) -> list[Any]:
        """Return the first column."""
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        return self.values(sql, *parameters)[0]

    def records(self, sql: str, *parameters: object) -> list[dict[str, Any]]:
        result = self._connection.execute(sql, parameters)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def arrays(self, sql: str, *parameters: object) -> list[Any]:
        """Return each column as a NumPy array."""
        return list(self._connection.execute(sql, parameters).fetchnumpy().values())

    def frame(self, sql: str) -> pl.DataFrame:
        import polars as pl

        return pl.DataFrame(self.query(sql))

    def from_pandas(self, frame: Any) -> pl.DataFrame:
        self._connection.register("from_pandas", frame)
        return self.frame("from from_pandas")

    def query(self, sql: str) -> duckdb.DuckDBPyRelation:
        """Return a query's rows, not yet computed."""
        return self._connection.sql(sql)

    def has(self, relation: str) -> bool:
        return relation in self.values("show tables")

    def columns(self, relation: str) -> dict[str, str]:
        """Return each column's type, by name."""
        return {row[0]: row[1] for row in self.rows(f"describe {relation}")}

    @contextmanager
    def viewing(self, frame: pl.DataFrame, name: str = "frame") -> Iterator[str]:
        """Let SQL read a data frame under the name that this yields."""
        self._connection.register(name, _ArrowStream(frame))
        yield name
        self._connection.unregister(name)

    @contextmanager
    def in_schema(self, schema: str) -> Iterator[None]:
        """Make relations in a schema, and look for those that it lacks in main."""
        self.run(f"set search_path = '{schema},main'")
        try:
            yield
        finally:
            with suppress(DatabaseError):  # the database has failed, and that is the news
                self.run("reset search_path")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.run("begin")
        try:
            yield
        except BaseException:
            with suppress(DatabaseError):  # the first failure is the one to report
                self.run("rollback")
            raise
        self.run("commit")

    def _interrupt(self) -> None:
        with suppress(DatabaseError):  # it has just been closed
            self._connection.interrupt()


class _ArrowStream:
    """Hides that a frame is polars', for which DuckDB would need the large pyarrow package."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self.__arrow_c_stream__ = frame.__arrow_c_stream__
