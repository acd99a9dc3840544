"""The one-row table that tells a split's SQL which folds to make."""

import json
from datetime import UTC, datetime

from pipelines.folds.purposes import Stage
from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import Column, create_table

_COLUMNS = {
    "stage": Column("varchar", "test; elsewhere, validation or live."),
    "today": Column("date", "Going live, the day by which items must have been released."),
}


def stage_step(stage: Stage) -> Step:
    def make(build: Build) -> None:
        today = None
        if stage == "live" and build.db.value("select count(_released) from raw_items"):
            today = datetime.now(UTC).date().isoformat()
            build.note_unrepeatable()
        create_table(build.db, "stage", _COLUMNS, [{"stage": stage, "today": today}])

    return Step(
        name="stage",
        layer="settings",
        description="Which of the split's folds these are. One row.",
        definition=json.dumps({"stage": stage}),
        make=make,
        deps=("raw_items",) if stage == "live" else (),
        columns={name: column.meaning for name, column in _COLUMNS.items()},
    )
