"""Some columns of several tables as one relation, however many tables there are."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pipelines.scratch import scratch_folder
from pipelines.sources.tables.table import InputTable
from pipelines.sources.tables.typed import read_parquet
from pipelines.warehouse.database import Database, literal

_AT_ONCE = 12  # each file in a query holds a buffer, and planning time grows faster than the files


@contextmanager
def stacked(db: Database, tables: Sequence[InputTable], names: Sequence[str]) -> Iterator[str]:
    """Yield SQL to follow FROM, with columns v0, v1 and so on, and `part`, the table's index."""
    selects = [
        f"select {part} as part, {values(table, names)} from {table.rows}"
        for part, table in enumerate(tables)
    ]
    if len(selects) <= _AT_ONCE:
        yield _data(selects)
        return
    with scratch_folder() as folder:
        copies = []
        for start in range(0, len(selects), _AT_ONCE):
            copies.append(Path(folder, str(start)))
            batch = _data(selects[start : start + _AT_ONCE])
            db.run(f"copy (from {batch}) to {literal(copies[-1])} (format parquet)")
        yield read_parquet(*copies)


def values(table: InputTable, names: Sequence[str]) -> str:
    """Return a select list of v0, v1 and so on, and `is_data`."""
    named = (f"{table.column(name)} as v{index}" for index, name in enumerate(names))
    return f"{', '.join(named)}, {table.is_data} as is_data"


def _data(selects: Sequence[str]) -> str:
    return f"(from ({' union all '.join(selects)}) where is_data)"
