"""The sensor that keeps Dagster's own records true, and small."""

import time
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta

import dagster as dg
import psutil

from pipelines.assets.keys import asset_key
from pipelines.service.health import health
from pipelines.service.internals import delete_runless_events, delete_runs, report_check
from pipelines.service.loaded import Loaded
from pipelines.service.mirror import show_publication

_WORKER = ".dagster/recsys_worker"  # the UI hides tags with this prefix
_KEPT = timedelta(days=30)
_SECONDS_TO_START = 300
_Status = dg.DagsterRunStatus
_BEGUN = [_Status.STARTING, _Status.STARTED, _Status.CANCELING]


def upkeep_sensor(studies: list[Loaded]) -> dg.SensorDefinition:
    @dg.sensor(
        minimum_interval_seconds=min(15, *(study.refresh.quiet_seconds for study in studies)),
        default_status=dg.DefaultSensorStatus.RUNNING,
        description="Shows what `recsys run` publishes, updates the up_to_date checks, marks dead "
        f"runs, and deletes runs after {_KEPT.days} days.",
    )
    def upkeep(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        instance, now = context.instance, datetime.now(UTC)
        fail_dead_runs(instance, _SECONDS_TO_START)
        if context.cursor != str(now.date()):
            prune(instance, now - _KEPT)
            context.update_cursor(str(now.date()))
        with ExitStack() as each:  # so that one study's failure does not hold up the others
            for study in studies:
                each.callback(_update, instance, study)
        return dg.SkipReason("The records are in order.")

    return upkeep


def claim_run(instance: dg.DagsterInstance, run_id: str) -> None:
    """Note that this process does the run. Its start tells it from a later one with its id."""
    instance.add_run_tags(run_id, {_WORKER: _identity(psutil.Process())})


def fail_dead_runs(instance: dg.DagsterInstance, seconds_to_start: float = 0) -> None:
    """Dagster's run monitoring cannot tell whether a local process is alive."""
    for record in instance.get_run_records(dg.RunsFilter(statuses=_BEGUN)):
        run = record.dagster_run
        if worker := run.tags.get(_WORKER):
            is_dead = not _is_alive(worker)
        else:
            is_dead = record.update_timestamp.timestamp() + seconds_to_start < time.time()
        latest = instance.get_run_by_id(run.run_id)  # it may have ended well just now
        if is_dead and latest and latest.status == _Status.CANCELING:
            instance.report_run_canceled(run)
        elif is_dead and latest and not latest.is_finished:
            instance.report_run_failed(
                run, "The run's process was stopped. Any earlier results are as they were."
            )


def prune(instance: dg.DagsterInstance, before: datetime) -> None:
    """Delete old runs and events, except for each asset's latest, which its page shows."""
    entries = (record.asset_entry for record in instance.get_asset_records())
    latest = [record for entry in entries if (record := entry.last_materialization_record)]
    kept = {record.run_id for record in latest}
    old = instance.get_runs(dg.RunsFilter(updated_before=before))
    delete_runs(instance, [run for run in old if run.is_finished and run.run_id not in kept])
    delete_runless_events(instance, before, but=[record.storage_id for record in latest])


def _update(instance: dg.DagsterInstance, study: Loaded) -> None:
    under_way = instance.get_runs(dg.RunsFilter(statuses=[_Status.QUEUED, *_BEGUN]))
    if any(study.is_in(run) for run in under_way):
        return
    try:
        if not study.problem:
            show_publication(instance, study)
    finally:  # a damaged publication cannot be shown, and the check must say so
        report_check(instance, asset_key(study.name), health(instance, study, time.time()))


def _identity(process: psutil.Process) -> str:
    return f"{process.pid} {process.create_time() - psutil.boot_time():.0f}"


def _is_alive(worker: str) -> bool:
    with suppress(psutil.Error):
        process = psutil.Process(int(worker.split()[0]))
        return _identity(process) == worker and process.status() != psutil.STATUS_ZOMBIE
    return False
