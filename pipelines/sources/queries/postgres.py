"""A run's queries on PostgreSQL. They are read together, when the first is needed.

So they share a snapshot, and no transaction stays open while models are fitted.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

from pipelines.scratch import scratch_folder
from pipelines.sources.tables.table import InputTable
from pipelines.warehouse.database import Database
from recsys.errors import Problem


@dataclass(frozen=True)
class ServerQuery:
    origin: str
    """As messages name it."""
    variable: str
    """The environment variable that holds the server's URL."""
    sql: str


_TABLES: WeakKeyDictionary[Database, dict[ServerQuery, InputTable | None]] = WeakKeyDictionary()
"""For each run's database, its queries and, once they are read, their rows."""


def expect_queries(db: Database, queries: Iterable[ServerQuery]) -> None:
    _TABLES[db] = dict.fromkeys(queries)


def server_table(db: Database, query: ServerQuery) -> InputTable:
    """Return a query's rows, which last as long as `db`."""
    tables = _TABLES.setdefault(db, {})
    if table := tables.setdefault(query, None):
        return table
    try:
        from pipelines.sources.queries.server import server_url, snapshot
    except ImportError as error:
        raise Problem(
            "database needs the PostgreSQL driver. In the project's folder, run: "
            'pip install -c constraints.txt -e ".[postgres]"'
        ) from error
    url = server_url(query.variable)
    due = [one for one, table in tables.items() if not table and server_url(one.variable) == url]
    folder = Path(db.until_closed.enter_context(scratch_folder()))
    with snapshot(query.variable) as server:
        read = {
            one: server.read(db, one.origin, one.sql, folder / str(index))
            for index, one in enumerate(due)
        }
    tables.update(read)
    return read[query]
