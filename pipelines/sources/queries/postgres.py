"""Runs queries on a PostgreSQL server: read-only, in one snapshot, and streamed to disk."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from weakref import WeakKeyDictionary

from pipelines.scratch import scratch_folder
from pipelines.sources.tables.table import Table
from pipelines.warehouse.database import Database
from recsys.errors import Problem


@dataclass(frozen=True)
class ServerQuery:
    origin: str
    """As messages name it."""
    variable: str
    """The environment variable that holds the server's URL."""
    sql: str


_READ: WeakKeyDictionary[Database, dict[tuple[str, str], Table]] = WeakKeyDictionary()
"""The rows that each run has read, by variable and SQL. They last as long as its database."""


def server_table(db: Database, query: ServerQuery) -> Table:
    read_together(db, [query])
    return replace(_READ[db][query.variable, query.sql], origin=query.origin)


def read_together(db: Database, queries: Iterable[ServerQuery]) -> None:
    """Read all at once, so that they share a snapshot and no transaction waits on the models."""
    try:
        from pipelines.sources.queries.server import server_url, snapshot
    except ImportError as error:
        raise Problem(
            'database needs the PostgreSQL driver: pip install "recsys-compare[postgres]"'
        ) from error
    read = _READ.setdefault(db, {})
    by_server: dict[str, dict[tuple[str, str], ServerQuery]] = {}
    for query in queries:
        if (key := (query.variable, query.sql)) not in read:
            by_server.setdefault(server_url(query.variable), {}).setdefault(key, query)
    for unread in by_server.values():
        folder = Path(db.until_closed.enter_context(scratch_folder()))
        with snapshot(next(iter(unread.values())).variable) as server:
            tables = {
                key: server.read(db, query.origin, query.sql, folder / str(index))
                for index, (key, query) in enumerate(unread.items())
            }
        read |= tables
