"""Copies a finished build into a self-describing results file."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pipelines.warehouse.build import Build
from pipelines.warehouse.database import (
    STORAGE_VERSION,
    Database,
    DatabaseError,
    identifier,
    literal,
    writable,
)
from pipelines.warehouse.folder import RESULTS, StudyFolder
from pipelines.warehouse.history import earlier_history, write_history
from pipelines.warehouse.provenance import Provenance
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import Column, comment, create_described


def write_results(build: Build, provenance: Provenance, study: StudyFolder, folder: Path) -> None:
    """Write every published step, each up to date and checked: never a mix of old and new."""
    build.ensure_all()
    warnings = [
        {"name": check.name, "warning": problem}
        for check in build.plan.checks
        for problem in build.problems(check)
    ]
    history, loss = earlier_history(study)
    if loss:
        warnings.append({"name": "history_is_whole", "warning": loss})
    db = build.db
    private = identifier(db.value("select current_database()"))
    with writable(folder / RESULTS) as path, _writing_to(db, path, private):
        for step in build.plan.steps.values():
            if step.published:
                _copy(build, step, private)
        provenance.write(db)
        write_history(db, history, build.plan.steps["headline"].columns, folder)
        create_described(
            db,
            "warnings",
            "What the checks found that did not stop the run. One row per finding.",
            warnings,
            name=Column("varchar", "The check's name."),
            warning=Column("varchar", "What it found."),
        )


@contextmanager
def _writing_to(db: Database, path: Path, private: str) -> Iterator[None]:
    db.run(f"attach {literal(path)} as results (storage_version '{STORAGE_VERSION}'); use results")
    try:
        with db.transaction():
            yield
        db.run("checkpoint results")  # unlike a detach, this reports a full disk
    finally:
        with suppress(DatabaseError):  # the file is complete, or the failure above is the news
            db.run(f"use {private}; detach results")


def _copy(build: Build, step: Step, private: str) -> None:
    name = identifier(step.name)
    # A view over private tables, such as the union of the recommenders' lists, becomes a table.
    standalone = all(build.plan.steps[dep].published for dep in step.deps)
    kind = step.kind if standalone else "table"
    if kind == "table":
        build.db.run(f"create table {name} as from {private}.{name}")
    else:
        step.make(build)
    comment(build.db, kind, name, step.description, step.columns)
