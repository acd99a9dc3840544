"""Runs a query over files. Our own readers load them, and the query can reach nothing else."""

import re
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import duckdb
from pydantic import ValidationError

from pipelines.scratch import scratch_folder
from pipelines.sources.queries.parsed import ParsedQuery, Reference
from pipelines.sources.tables import open_tables
from pipelines.sources.tables.layout import Layout
from pipelines.sources.tables.paths import matching_files
from pipelines.sources.tables.side import MISTAKES
from pipelines.sources.tables.stack import stacked
from pipelines.sources.tables.table import Table, require_distinct, trimmed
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
    db: Database, origin: str, query: ParsedQuery, layout: Layout, wanted: Collection[str]
) -> Iterator[Table]:
    """Yield a query's rows. `wanted` helps to find the files' headers."""
    with scratch_folder() as name:
        folder = Path(name)
        result = folder / "result"
        with _confined(folder, db) as own:
            for relation, reference in query.references.items():
                copy = folder / relation
                _copy(db, reference, layout_of(reference, layout), query, wanted, copy)
                own.run(f"create view {relation} as from {read_parquet(copy)}")
            try:
                sql = query.sql(own)
                require_distinct(origin, own.query(sql).columns)
                own.run(f"copy ({sql}) to {literal(result)} (format parquet)")
            except (*MISTAKES, duckdb.PermissionException) as error:
                raise Problem(f"{origin} cannot be run: {_account(error)}") from error
        yield typed_table(db, origin, result)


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


def _copy(
    db: Database,
    reference: Reference,
    layout: Layout,
    query: ParsedQuery,
    wanted: Collection[str],
    copy: Path,
) -> None:
    """Write the files' rows, in their order, as one Parquet file."""
    with ExitStack() as stack:
        tables: list[Table] = []
        for file in files_of(reference):
            if not file.is_file():
                raise Problem(f"{file} is not a file")
            tables += stack.enter_context(open_tables(db, file, layout, {*wanted, *query.columns}))
        names = _columns(tables, query.columns)
        tables = [replace(table, columns={**table.columns, **table.typed}) for table in tables]
        rows = stack.enter_context(stacked(db, tables, names))
        types = db.columns(f"from {rows}")
        values = []
        for index, name in enumerate(names):
            value = trimmed(f"v{index}") if types[f"v{index}"] == "VARCHAR" else f"v{index}"
            values.append(f"{value} as {identifier(name)}")
        db.run(f"copy (select {', '.join(values)} from {rows}) to {literal(copy)} (format parquet)")


def _columns(tables: list[Table], mentioned: Collection[str]) -> list[str]:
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
