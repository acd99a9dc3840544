"""What the sensors and definitions need of Dagster that its public API lacks."""

import shutil
from collections.abc import Callable, Collection
from datetime import datetime
from pathlib import Path

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData as Target,
)
from dagster._core.definitions.definitions_load_context import (
    DefinitionsLoadContext,
    DefinitionsLoadType,
)
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.event_log.schema import (
    AssetCheckExecutionsTable,
    AssetEventTagsTable,
    SqlEventLogStorageTable,
)
from dagster._core.storage.runs import SqliteRunStorage
from dagster._core.storage.runs.schema import SnapshotsTable
from dagster._utils.schedules import reverse_cron_string_iterator

_RUNLESS = ""  # the run id of an event that no run made


def handed_down(key: str, load: Callable[[], str]) -> str:
    """Call `load` when definitions are first loaded. Their runs' processes get the same text."""
    context = DefinitionsLoadContext.get()
    is_first = context.load_type == DefinitionsLoadType.INITIALIZATION
    inherited = None if is_first else context.reconstruction_metadata.get(key)
    text = inherited or load()
    context.add_to_pending_reconstruction_metadata(key, text)
    return text


def last_tick(schedule: str, timezone: str, before: float) -> datetime:
    return next(reverse_cron_string_iterator(before, schedule, timezone))


def shown_check(
    instance: dg.DagsterInstance, key: dg.AssetCheckKey
) -> dg.AssetCheckEvaluation | None:
    last = instance.get_latest_asset_check_evaluation_record(key)
    shown = last and last.evaluation  # of a run that stopped short, only a plan
    return shown if isinstance(shown, dg.AssetCheckEvaluation) else None


def report_check(
    instance: dg.DagsterInstance, key: dg.AssetKey, result: dg.AssetCheckResult
) -> None:
    """Record a check outside a run, unless it would only repeat what is shown."""
    name, target = str(result.check_name), None
    for record in instance.fetch_materializations(key, limit=1).records:  # else the UI hides it
        target = Target(
            storage_id=record.storage_id, run_id=record.run_id, timestamp=record.timestamp
        )
    shown = shown_check(instance, dg.AssetCheckKey(key, name))
    if not (
        shown
        and (shown.passed, shown.description) == (result.passed, result.description)
        and shown.target_materialization_data == target
    ):
        instance.report_runless_asset_event(
            dg.AssetCheckEvaluation(
                key, name, result.passed, {}, target, result.severity, result.description
            )
        )


def delete_runs(instance: dg.DagsterInstance, runs: Collection[dg.DagsterRun]) -> None:
    """Dagster's own deletion leaves a run's files, and its copies of the definitions."""
    events, storage = instance.event_log_storage, instance.run_storage
    for run in runs:
        instance.delete_run(run.run_id)
        shutil.rmtree(Path(instance.storage_directory(), run.run_id), ignore_errors=True)
        if isinstance(events, SqliteEventLogStorage):
            Path(events.path_for_shard(run.run_id)).unlink(missing_ok=True)
    if runs and isinstance(storage, SqliteRunStorage):
        with storage.connect() as connection:
            for unused in _snapshots(runs) - _snapshots(instance.get_runs()):
                is_unused = SnapshotsTable.c.snapshot_id == unused
                connection.execute(SnapshotsTable.delete().where(is_unused))


def delete_runless_events(
    instance: dg.DagsterInstance, before: datetime, but: Collection[int]
) -> None:
    """Delete the old events and check results that no run owns, except some by storage id."""
    storage = instance.event_log_storage
    if not isinstance(storage, SqliteEventLogStorage):
        return
    events, tags, checks = SqlEventLogStorageTable, AssetEventTagsTable, AssetCheckExecutionsTable
    is_old = (events.c.run_id == _RUNLESS) & (events.c.timestamp < before)
    with storage.run_connection(_RUNLESS) as connection:
        connection.execute(events.delete().where(is_old))
    with storage.index_connection() as connection:
        connection.execute(events.delete().where(is_old & events.c.id.not_in(but)))
        left = events.select().with_only_columns(events.c.id)
        connection.execute(tags.delete().where(tags.c.event_id.not_in(left)))
        connection.execute(
            checks.delete().where(
                (checks.c.create_timestamp < before)
                & (checks.c.materialization_event_storage_id.not_in(but))
            )
        )


def _snapshots(runs: Collection[dg.DagsterRun]) -> set[str | None]:
    return {run.job_snapshot_id for run in runs} | {run.execution_plan_snapshot_id for run in runs}
