"""The private database: brings relations up to date, one transaction each."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pipelines.warehouse.database import Database, DatabaseError
from pipelines.warehouse.fingerprint import code_fingerprint, digest
from pipelines.warehouse.inputs import Input
from pipelines.warehouse.step import Check, Plan, Step
from pipelines.watcher import Watcher
from recsys.errors import Problem

T = TypeVar("T")


@dataclass(frozen=True)
class Built:
    version: str
    """A digest of a table's rows, so a rebuild with the same result disturbs nothing after it."""
    reused: bool


class Build:
    def __init__(
        self, db: Database, plan: Plan, inputs: Mapping[Path, Input], home: Path, watcher: Watcher
    ) -> None:
        self.db, self.plan, self.inputs, self.home, self.watcher = db, plan, inputs, home, watcher
        self._built: dict[str, Built] = {}
        self._rebuilt: list[str] = []
        self._problems: dict[str, list[str]] = {}
        self._loaded: dict[object, Any] = {}
        db.run(
            "create table if not exists _built (name text, kind text, recipe text, version text)"
        )
        for name, kind in db.rows("select name, kind from _built"):
            if name not in plan.steps or plan.steps[name].kind != kind:
                with db.transaction():
                    self._drop(name, kind)

    def take_rebuilt(self) -> list[str]:
        """Return the steps made anew since this was last called."""
        rebuilt, self._rebuilt = self._rebuilt, []
        return rebuilt

    def ensure(self, name: str) -> Built:
        """Bring a step up to date, after all that it depends on is up to date and sound."""
        if name not in self._built:
            step = self.plan.steps[name]
            versions = [self.ensure_sound(dep).version for dep in step.deps]
            hashes = [self.inputs[path].sha256 for path in step.inputs]
            recipe = digest(step.definition, versions, hashes)
            self.watcher.step(name, len(self.plan.steps) + 1)  # publishing is the last
            stored = self.db.values(
                "select version from _built where name = ? and recipe = ?", name, recipe
            )
            version = stored[0] if stored else self._make(step, recipe)
            self._built[name] = Built(version, reused=bool(stored))
        return self._built[name]

    def ensure_sound(self, name: str) -> Built:
        """Bring a step up to date, and stop if a blocking check on it fails."""
        built = self.ensure(name)
        for check in self.plan.checks_on(name):
            if check.blocking and (problems := self.problems(check)):
                raise Problem("; ".join(problems))
        return built

    def problems(self, check: Check) -> list[str]:
        """Run a check. Every run does so anew, whatever an earlier run found."""
        if check.name not in self._problems:
            for dep in (check.step, *check.deps):
                self.ensure(dep)
            self._problems[check.name] = self.db.values(check.sql)
        return self._problems[check.name]

    def load(self, read: Callable[..., T], *arguments: object) -> T:
        """Return `read(self, *arguments)`, computed once for all the steps of this run."""
        key = read, repr(arguments)
        if key not in self._loaded:
            self._loaded[key] = read(self, *arguments)
        return self._loaded[key]

    def _make(self, step: Step, recipe: str) -> str:
        with self.db.transaction():
            if schema := step.name.rpartition(".")[0]:
                self.db.run(f"create schema if not exists {schema}")
            self._drop(step.name, step.kind)
            step.make(self)
            for path in step.inputs:
                self.inputs[path].require_unchanged()
            version = self._rows_digest(step.name) if step.kind == "table" else recipe
            self.db.run(
                "insert into _built values (?, ?, ?, ?)", step.name, step.kind, recipe, version
            )
        self._rebuilt.append(step.name)
        return version

    def _drop(self, name: str, kind: str) -> None:
        self.db.run(f"drop {'macro table' if kind == 'macro' else kind} if exists {name}")
        self.db.run("delete from _built where name = ?", name)

    def _rows_digest(self, name: str) -> str:
        rows = self.db.rows(f"select count(*), sum(hash(hash(*columns(*)))) from {name}")
        return digest(self.db.columns(name), rows)


@contextmanager
def private_database(folder: Path, memory_gb: float) -> Iterator[Database]:
    """Open the database that this version of the code built. Other versions' work is dropped."""
    path = folder / f"{code_fingerprint()}.duckdb"
    for file in folder.glob("*.duckdb*"):
        if file.is_dir():  # what a killed run had spilled
            shutil.rmtree(file)
        elif not file.name.startswith(path.name):
            file.unlink()
    try:
        db = Database(path)
    except DatabaseError:  # cut short by a crash; everything in it can be made again
        for file in (path, path.with_suffix(".duckdb.wal")):
            file.unlink(missing_ok=True)
        db = Database(path)
    with db:
        db.run(f"set memory_limit = '{memory_gb}GB'")  # past it, DuckDB spills to disk
        yield db
