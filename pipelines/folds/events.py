"""The rows behind a fold's matrix, for recommenders that read times or order."""

from collections.abc import Collection

import polars as pl

from pipelines.folds.purposes import Stage, relation
from pipelines.folds.tasks import Task, read_fold
from pipelines.warehouse.build import Build
from recsys.matrices import Csr, with_values
from recsys.order import steps_back

_EVENT_SQL = {"user": "user_code", "item": "item_code", "order": "ordinal"}


def read_events(build: Build, task: Task, columns: Collection[str]) -> pl.DataFrame:
    """Return the rows behind a task's matrix. They are large, so only tuning keeps its last."""
    kept, key = build.load(_last_events), (task.stage, task.number, tuple(columns))
    if (events := kept.get(key)) is not None:
        return events
    kept.clear()
    values = ", ".join(f'{_EVENT_SQL.get(name, name)} as "{name}"' for name in columns)
    rows = relation(build, task.stage, "known_events")
    if "user_id" in columns:
        rows += " join users using (user_code) join catalogue using (item_code)"
    events = build.db.frame(f"select {values} from {rows} where fold = {task.number} and positive")
    places = {"user": task.codes.rows, "item": task.codes.columns}
    events = events.with_columns(
        **{name: places[name](events[name].to_numpy()) for name in places if name in columns}
    )
    if task.stage == "validation":
        kept[key] = events
    return events


def read_steps(build: Build, stage: Stage, number: int) -> Csr | None:
    """Return the order of each user's items in a fold, if the study has times or an order."""
    if not has_order(build):
        return None
    whole = build.load(read_fold, stage, number)
    steps = steps_back(
        read_events(build, whole, ("user", "item", "time", "order")), whole.codes.shape
    )
    return with_values(whole.fold.train, steps.data)  # the same cells, so they share their indices


def has_order(build: Build) -> bool:
    return build.db.value("select has_order from protocol")


def _last_events(build: Build) -> dict[object, pl.DataFrame]:
    return {}
