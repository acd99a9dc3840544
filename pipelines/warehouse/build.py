"""Brings the private database's relations up to date, one transaction each."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

from pipelines.warehouse.database import Database
from pipelines.warehouse.fingerprint import digest, modules_fingerprint
from pipelines.warehouse.imports import imported_by_script
from pipelines.warehouse.inputs import Inputs
from pipelines.warehouse.libraries import libraries_behind
from pipelines.warehouse.notes import Notes
from pipelines.warehouse.rows import rows_digest
from pipelines.warehouse.step import Check, Plan, Step
from pipelines.watcher import Watcher
from recsys.errors import Problem
from recsys.machine import Locks

T = TypeVar("T")


@dataclass(frozen=True)
class Built:
    version: str
    """A digest of a table's rows, so a rebuild with the same result disturbs nothing after it."""
    reused: bool
    notes: Notes


class Build:
    """`guard` sees each step once it is up to date, and may refuse it."""

    def __init__(
        self,
        db: Database,
        plan: Plan,
        inputs: Inputs,
        home: Path,
        watcher: Watcher,
        guard: Callable[[Step], None] = lambda step: None,
    ) -> None:
        self.kept: dict[str, Any] = {}
        """What no seed changes, such as tokenised text. A comparison passes it to the next seed."""
        self.db, self.plan, self.inputs, self.home, self.watcher = db, plan, inputs, home, watcher
        self._guard = guard
        self._built: dict[str, Built] = {}
        self._problems: dict[str, list[str]] = {}
        self._loaded: dict[tuple[object, tuple[str, ...]], Any] = {}
        self._loading, self._announced = Locks(), set[str]()
        self._notes = Notes()  # of the step that is being made
        db.run(
            "create table if not exists _built "
            "(name text, kind text, recipe text, version text, notes text)"
        )
        self._earlier = {row["name"]: row for row in db.records("from _built")}
        """What is stored of each step, as it was before this build."""
        for name, row in list(self._earlier.items()):
            if name not in plan.steps or plan.steps[name].kind != row["kind"]:
                with db.transaction():
                    self._drop(name, self._earlier.pop(name)["kind"])
        for schema in {_schema(name) for name in plan.steps}:
            db.run(f"create schema if not exists {schema}")

    @contextmanager
    def twin(self) -> Iterator[Self]:
        """Yield this build as another thread may use it: all is shared but the connection."""
        twin = copy(self)
        with self.db.cursor() as twin.db:
            yield twin

    def announce(self, name: str) -> None:
        if name not in self._announced:
            self._announced.add(name)
            self.watcher.step(name, len(self.plan.steps) + 1)  # publishing is the last

    def ensure(self, name: str) -> Built:
        """Bring a step up to date, after all that it depends on is up to date and sound."""
        step = self.plan.steps[name]
        if name not in self._built:
            versions = [self.ensure_sound(dep).version for dep in step.deps]
            hashes = [self.inputs[path].sha256 for path in step.inputs]
            code = modules_fingerprint(*step.modules)
            self.announce(name)
            self._built[name] = self._reuse_or_make(
                step, recipe=digest(step.definition, code, versions, hashes)
            )
        self._guard(step)
        return self._built[name]

    def ensure_sound(self, name: str) -> Built:
        """Bring a step up to date, and stop if a blocking check on it fails."""
        built = self.ensure(name)
        for check in self.plan.checks_on(name):
            if check.blocking and (problems := self.problems(check)):
                raise Problem("; ".join(problems))
        return built

    def ensure_all(self) -> dict[str, Built]:
        """Bring every step up to date. If a recommender fails, the others' work is still kept."""
        failed: dict[str, Problem] = {}
        for name, step in self.plan.steps.items():
            try:
                if self.plan.ancestors[name].isdisjoint(failed):
                    self.ensure_sound(name)
            except Problem as problem:
                failed[name] = problem
                if step.layer not in ("tuning", "recommenders"):
                    break
        if failed:
            raise next(iter(failed.values()))
        return {name: self._built[name] for name in self.plan.steps}

    def problems(self, check: Check) -> list[str]:
        """Run a check. Every run does so anew, whatever an earlier run found."""
        if check.name not in self._problems:
            for dep in (check.step, *check.deps):
                self.ensure(dep)
            self._problems[check.name] = self.db.values(check.sql)
        return self._problems[check.name]

    def load(self, read: Callable[..., T], *arguments: object) -> T:
        """Return `read(self, *arguments)`, computed once for all the steps of this run."""
        return self.once(read, arguments, lambda: read(self, *arguments))

    def once(self, kind: object, arguments: Iterable[object], compute: Callable[[], T]) -> T:
        """The same, for a value that these arguments name but do not suffice to compute."""
        key = kind, tuple(map(repr, arguments))
        with self._loading[key]:
            if key not in self._loaded:
                self._loaded[key] = compute()
            return self._loaded[key]

    def unload(self, argument: object) -> None:
        """Let go of all that was loaded with this among its arguments. It can be loaded again."""
        for key in list(self._loaded):
            if repr(argument) in key[1]:
                with self._loading[key]:
                    self._loaded.pop(key, None)

    def note_read(self, paths: Iterable[Path]) -> None:
        """For `make`: these files too decided the step's rows, so a change makes it again."""
        files = (path.absolute() for path in paths if path.is_file())
        self._notes.files |= {path: self.inputs[path].sha256 for path in files}

    def note_unrepeatable(self) -> None:
        """For `make`: another try might give other rows, so every run makes the step again."""
        self._notes.repeatable = False

    def _reuse_or_make(self, step: Step, recipe: str) -> Built:
        stored = self._stored(step, recipe)
        if stored and stored.notes.repeatable:
            return stored
        version = self._make(step, recipe)
        is_same = stored is not None and stored.version == version
        return Built(version, reused=is_same, notes=self._notes)

    def _stored(self, step: Step, recipe: str) -> Built | None:
        row = self._earlier.get(step.name)
        if row and row["recipe"] == recipe:
            notes = Notes.model_validate_json(row["notes"])
            if notes.still_hold(self.inputs):
                return Built(row["version"], reused=True, notes=notes)
        return None

    def _make(self, step: Step, recipe: str) -> str:
        self._notes = notes = Notes()
        with self.db.in_schema(_schema(step.name)), self.db.transaction():
            if step.name in self._earlier:
                self._drop(step.name, step.kind)
            step.make(self)
            read = [*step.inputs, *notes.files]
            for path in read:
                self.inputs[path].require_unchanged()
            if scripts := [path for path in read if path.suffix == ".py"]:
                notes.libraries = libraries_behind(set().union(*map(imported_by_script, scripts)))
            version = rows_digest(self.db, step.name) if step.kind == "table" else recipe
            row = step.name, step.kind, recipe, version, notes.model_dump_json()
            self.db.run("insert into _built values (?, ?, ?, ?, ?)", *row)
        return version

    def _drop(self, name: str, kind: str) -> None:
        self.db.run(f"drop {'macro table' if kind == 'macro' else kind} if exists {name}")
        self.db.run("delete from _built where name = ?", name)


def _schema(name: str) -> str:
    return name.rpartition(".")[0] or "main"
