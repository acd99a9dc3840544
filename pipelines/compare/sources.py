"""Reads a study's data once, however many seeds use it."""

from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pipelines.scratch import scratch_folder
from pipelines.sources.tables.typed import read_parquet
from pipelines.steps import plan
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import literal
from pipelines.warehouse.inputs import Inputs
from pipelines.warehouse.private import discard_private, private_database
from pipelines.warehouse.step import Plan, Step
from pipelines.watcher import Watcher


class SharedSources(ExitStack):
    """A private database of the raw tables alone. It opens when a seed first needs one."""

    def __init__(
        self, study: Study, folder: Path, inputs: Inputs, home: Path, watcher: Watcher
    ) -> None:
        super().__init__()
        self._study, self._folder, self._inputs = study, folder, inputs
        self._home, self._watcher = home, watcher

    def serving(self, steps: Plan) -> Plan:
        """Return a seed's plan, with its raw tables copied from here."""
        copied = {name: self._copied(step) for name, step in steps.steps.items() if _is_raw(step)}
        return replace(steps, steps={**steps.steps, **copied})

    def discard(self) -> None:
        """Drop a database that may be damaged. The next seed that needs it starts another."""
        self.close()
        vars(self).pop("_build", None)
        discard_private(self._folder)

    def _copied(self, step: Step) -> Step:
        def make(build: Build) -> None:
            if not self._build.ensure(step.name).notes.repeatable:
                build.note_unrepeatable()
            with scratch_folder() as scratch:
                file = Path(scratch, "rows.parquet")
                self._build.db.run(f"copy {step.name} to {literal(file)}")
                build.db.run(f"create table {step.name} as from {read_parquet(file)}")

        return replace(step, make=make, uses=step.modules)

    @cached_property
    def _build(self) -> Build:
        db = self.enter_context(private_database(self._folder, self._study.compute.sql_memory_gb))
        return Build(db, plan(self._study), self._inputs, self._home, _Uncounted(self._watcher))


class _Uncounted(Watcher):
    """These steps are made within a seed's, which is the one that progress counts."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher

    def say(self, message: str) -> None:
        self._watcher.say(message)

    def advance(self, task: str, done: int, total: int | None) -> None:
        self._watcher.advance(task, done, total)


def _is_raw(step: Step) -> bool:
    return step.layer == "sources" and step.name.startswith("raw_")
