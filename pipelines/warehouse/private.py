"""The file of a study's private database. Everything in it can be made again."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipelines.warehouse import build
from pipelines.warehouse.database import Database, DatabaseError, writable
from pipelines.warehouse.fingerprint import modules_fingerprint


@contextmanager
def private_database(folder: Path, memory_gb: float) -> Iterator[Database]:
    """Open the database that this DuckDB and this `Build` wrote. Others' work is dropped."""
    path = folder / f"{modules_fingerprint(build.__name__)}.duckdb"
    discard_private(folder, but=path)
    with writable(path) as file, _opened(file) as db:
        db.run(f"set memory_limit = '{memory_gb}GB'")  # past it, DuckDB spills to disk
        db.run("set checkpoint_threshold = '256MB'")  # most studies then write their blocks once
        db.run("set max_vacuum_tasks = 0")  # or a checkpoint writes part-full row groups again
        yield db


def discard_private(folder: Path, but: Path | None = None) -> None:
    for file in folder.glob("*.duckdb*"):
        if file.is_dir():  # what a killed run had spilled
            shutil.rmtree(file)
        elif not (but and file.name.startswith(but.name)):
            file.unlink()


def _opened(path: Path) -> Database:
    try:
        return Database(path)
    except DatabaseError:  # cut short by a crash
        discard_private(path.parent)
        return Database(path)
