"""Runs a query over files. Our own readers load them, and the query can reach nothing else."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import duckdb
from pydantic import ValidationError

from pipelines.scratch import scratch_folder
from pipelines.sources.queries.parsed import ParsedQuery, Reference
from pipelines.sources.queries.usage import Usage
from pipelines.sources.tables import open_tables
from pipelines.sources.tables.layout import Layout
from pipelines.sources.tables.paths import matching_files
from pipelines.sources.tables.rows import Rows
from pipelines.sources.tables.side import MISTAKES
from pipelines.sources.tables.stack import stacked
from pipelines.sources.tables.table import InputTable, require_distinct
from pipelines.sources.tables.typed import read_parquet, typed_table
from pipelines.warehouse.database import Database, identifier, literal
from recsys.errors import Problem


def files_of(reference: Reference) -> list[Path]:
    return [file for path in reference.paths for file in matching_files(path)]


def layout_of(reference: Reference, shared: Layout) -> Layout:
    """Return the table's keys, less those that the query sets for these files."""
    keys = {key: getattr(shared, key) for key in Layout.model_fields}
    try:
        return Layout.model_validate(keys | reference.layout)
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"][:1]), first["msg"].removeprefix("Value error, ")])
        raise Problem(f"among the options for {reference.paths[0].name}, {cause}") from error


@contextmanager
def query_table(
    db: Database,
    origin: str,
    query: ParsedQuery,
    layout: Layout,
    wanted: Collection[str],
    id_columns: Collection[str],
) -> Iterator[InputTable]:
    """Yield a query's rows. `wanted` helps to find the files' headers."""
    with scratch_folder() as name, ExitStack() as until_run:
        folder = Path(name)
        result = folder / "result"
        files = {
            relation: until_run.enter_context(_opened(db, reference, layout, query.columns, wanted))
            for relation, reference in query.references.items()
        }
        own = until_run.enter_context(_confined(folder, db))
        for relation, select in _selects(files, Usage(query.nodes, id_columns)).items():
            db.run(f"copy ({select}) to {literal(folder / relation)} (format parquet)")
            own.run(f"create view {relation} as from {read_parquet(folder / relation)}")
        try:
            _store(own, origin, query.sql(own), result)
        except (*MISTAKES, duckdb.PermissionException) as error:
            raise Problem(f"{origin} cannot be run: {_account(error)}") from error
        until_run.close()
        has_numbers = all(table.has_numbers for rows in files.values() for table in rows.tables)
        yield replace(typed_table(db, origin, result), has_numbers=has_numbers)


@contextmanager
def _confined(folder: Path, like: Database) -> Iterator[Database]:
    """Yield a database that can reach only one folder."""
    memory = like.value("select current_setting('memory_limit')")
    with Database() as db:
        db.run(
            f"set memory_limit = {literal(memory)}; "
            f"set temp_directory = {literal(folder / 'spill')}; "
            f"set allowed_directories = [{literal(folder)}]; "
            "set python_enable_replacements = false; set enable_external_access = false"
        )
        yield db


@contextmanager
def _opened(
    db: Database,
    reference: Reference,
    shared: Layout,
    mentioned: Collection[str],
    wanted: Collection[str],
) -> Iterator[Rows]:
    """Yield all the files' columns, with their own types if the format has any."""
    layout = layout_of(reference, shared)
    with ExitStack() as stack:
        tables: list[InputTable] = []
        for file in files_of(reference):
            if not file.is_file():
                raise Problem(f"{file} is not a file")
            tables += stack.enter_context(open_tables(db, file, layout, {*wanted, *mentioned}))
        tables = [replace(table, columns={**table.columns, **table.typed}) for table in tables]
        names = _columns(tables, mentioned)
        yield Rows(db, tables, names, layout, stack.enter_context(stacked(db, tables, names)))


def _selects(files: Mapping[str, Rows], usage: Usage) -> dict[str, str]:
    """Return a SELECT for each relation. Columns of one name get one type, so that they join."""
    values: dict[str, dict[str, str]] = {relation: {} for relation in files}
    texts: dict[str, list[tuple[str, str]]] = {}
    for relation, rows in files.items():
        for name in rows.names:
            values[relation][name] = rows.value(name)
            if rows.is_text(name):
                texts.setdefault(name.lower(), []).append((relation, name))
    for places in texts.values():
        columns = [(files[relation], name) for relation, name in places]
        for (relation, name), sql in zip(places, usage.conversions(columns), strict=True):
            values[relation][name] = sql
    selects = {}
    for relation, named in values.items():
        listed = ", ".join(f"{sql} as {identifier(name)}" for name, sql in named.items())
        selects[relation] = f"select {listed} from {files[relation].sql}"
    return selects


def _store(db: Database, origin: str, sql: str, target: Path) -> None:
    relation = db.query(sql)
    require_distinct(origin, relation.columns)
    values = (  # Parquet would round the widest integers
        f"{name}::varchar as {name}" if kind.id.endswith("hugeint") else name
        for name, kind in zip(map(identifier, relation.columns), relation.types, strict=True)
    )
    db.run(f"copy (select {', '.join(values)} from ({sql})) to {literal(target)} (format parquet)")


def _columns(tables: list[InputTable], mentioned: Collection[str]) -> list[str]:
    """Return the names that every table has once, and those used even so, to be refused."""
    used = {name.lower() for name in mentioned}
    names = {name.lower(): name for table in tables for name in table.columns}
    sound = [
        name
        for name in names.values()
        if name.lower() in used or all(table.has_one(name) for table in tables)
    ]
    if not sound:
        raise Problem(f"{tables[0].origin} has no column with a name of its own; set columns")
    return sound


def _account(error: duckdb.Error) -> str:
    """Leave out the excerpt and the candidates' signatures, as the SQL that ran is not as typed."""
    account = re.split(r"\n\s*(?:LINE \d|Candidate functions)", str(error))[0].partition(": ")[2]
    account = " ".join(account.split())[:400].rstrip(".")
    if "VARCHAR" in account:
        account += ". A file's column may be text; convert it, as in price::double or day::date"
    return account
