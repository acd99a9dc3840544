"""Copies a user's file or query into init's database, so that it is parsed only once or twice."""

from collections.abc import Callable, Sequence

from pipelines.init import names
from pipelines.init.sample import Sample
from pipelines.init.upload import COLUMN_KEYS, Upload
from pipelines.sources.files import File
from pipelines.sources.tables.rows import Rows
from pipelines.sources.tables.stack import stacked
from pipelines.sources.tables.table import InputTable, loosely
from pipelines.warehouse.database import Database
from recsys.errors import Problem

_CELLS = 2_000_000
_COLUMNS = 300  # each takes a few queries
_PROSE = 100  # characters in a column's average value


def take_sample(db: Database, upload: Upload) -> Sample:
    layout = {key: value for key, value in upload.given.items() if value != ""}
    file = upload.settings(File, layout | upload.source)
    for path in file.inputs():
        if not path.is_file():
            raise Problem(f"{path} is not a file")
    named = [upload.given[key] for key in COLUMN_KEYS if upload.given.get(key)]
    with upload.asking(), file.tables(db, [*names.HEADERS[upload.table], *named]) as tables:
        origin = tables[0].origin if len(tables) == 1 else file.origin

        def copy(name: str, columns: Sequence[str], limit: int | None = None) -> Rows:
            with stacked(db, tables, columns) as sql:
                db.run(f"create or replace table {name} as from {sql} limit {limit or 'null'}")
            values = {column: [f"v{index}"] for index, column in enumerate(columns)}
            table = InputTable(origin, name, values, has_numbers=tables[0].has_numbers)
            return Rows(db, [table], columns, file, name)

        columns = _shared_columns(tables)
        if not columns:
            raise Problem(f"{origin} has no column with a name of its own. {upload.header_advice}")
        seen = _worth_a_look(columns, [*named, *upload.given.get("attributes", [])])
        whole = head = copy(f"{upload.table}_head", seen, limit=_CELLS // len(columns))
        if upload.table == "interactions":
            whole = copy("interactions_whole", _short_columns(head, named) or seen)
    filled = {name: share for name, share in (_filled(head) | _filled(whole)).items() if share}
    if not filled:
        raise Problem(f"{origin} has no rows{' below its header' if upload.path else ''}")
    return Sample(upload, origin, head, whole, filled, unseen=len(columns) - len(seen))


def _shared_columns(tables: Sequence[InputTable]) -> list[str]:
    """Return the columns that every file has, less those whose name the first has twice."""
    unique = [name for name, values in tables[0].columns.items() if len(values) == 1]
    return [name for name in unique if all(table.has(name) for table in tables)]


def _worth_a_look(columns: Sequence[str], named: Sequence[str]) -> list[str]:
    """Return the first columns, and any later ones that the user names or that suggest a role."""
    asked = set(map(loosely, named))
    hinted = [name for name in columns if any(role.fits(name) for role in names.ROLES)]
    chosen = {*columns[:_COLUMNS], *hinted[:_COLUMNS]}
    return [name for name in columns if name in chosen or loosely(name) in asked]


def _short_columns(head: Rows, named: Sequence[str]) -> list[str]:
    asked = set(map(loosely, named))
    lengths = _each_column(head, lambda name: f"coalesce(avg(len({head.value(name)})), 0)")
    return [
        name
        for name, length in lengths.items()
        if not head.is_list(name)
        and (length < _PROSE or loosely(name) in asked or names.ITEM.fits(name))
    ]


def _filled(rows: Rows) -> dict[str, float]:
    """As in a run, spaces and a dump's mark for null are no value."""

    def share(name: str) -> str:
        value = rows.value(name) if rows.is_list(name) else rows.text(name)
        return f"avg((coalesce(len({value}), 0) > 0)::int)"

    return _each_column(rows, share)


def _each_column(rows: Rows, aggregate: Callable[[str], str]) -> dict[str, float]:
    (figures,) = rows.db.rows(f"select {', '.join(map(aggregate, rows.names))} from {rows.sql}")
    return dict(zip(rows.names, figures, strict=True))
