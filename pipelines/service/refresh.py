"""What starts a study's runs unattended: a sensor on its files, and its schedule."""

import json
import time

import dagster as dg

from pipelines.assets.keys import asset_key, slug
from pipelines.run import start_run
from pipelines.service.attempts import Attempts
from pipelines.service.loaded import Loaded, files_state
from pipelines.steps import plan
from pipelines.study.study import Study
from pipelines.versions import PUBLISHING, current_recipes
from pipelines.warehouse.folder import home_folder
from pipelines.warehouse.inputs import Inputs
from pipelines.warehouse.manifest import Manifest, damaged_files
from pipelines.watcher import Watcher
from recsys.errors import Problem

_UNCHANGED = "Nothing has changed."
_UNDER_WAY = "A run is under way."
_SCHEDULED = "schedule"
_Answer = dg.RunRequest | dg.SkipReason


def refresh_definitions(loaded: Loaded) -> dg.Definitions:
    job = dg.define_asset_job(
        loaded.job,
        dg.AssetSelection.assets(*(asset_key(loaded.name, name) for name in loaded.nodes)),
        description=f"Brings {loaded.name} up to date, rebuilding only what has changed.",
    )
    name, refresh = slug(loaded.name), loaded.refresh
    running, stopped = dg.DefaultSensorStatus.RUNNING, dg.DefaultSensorStatus.STOPPED

    @dg.sensor(
        name=f"watch_{name}",
        job=job,
        minimum_interval_seconds=refresh.quiet_seconds,
        default_status=running if loaded.is_watched else stopped,
        description="Starts a run once the study file or its inputs have changed and are at rest.",
    )
    def watch(context: dg.SensorEvaluationContext) -> _Answer:
        return _watch(context, loaded)

    if refresh.schedule is None:
        return dg.Definitions(jobs=[job], sensors=[watch])

    @dg.schedule(
        name=f"schedule_{name}",
        job=job,
        cron_schedule=refresh.schedule,
        execution_timezone=refresh.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description="Starts a run, unless nothing has changed.",
    )
    def schedule(context: dg.ScheduleEvaluationContext) -> _Answer:
        return _tick(context, loaded)

    @dg.sensor(
        name=f"retry_{name}",
        job=job,
        minimum_interval_seconds=refresh.quiet_seconds,
        default_status=running,
        description="Tries a scheduled run again if it has failed.",
    )
    def retry(context: dg.SensorEvaluationContext) -> _Answer:
        attempts = Attempts.of(context.instance, loaded)
        if attempts.has_failed and (attempts.cause or "").startswith(_SCHEDULED):
            return attempts.retry()
        return dg.SkipReason("No scheduled run has failed.")

    return dg.Definitions(jobs=[job], sensors=[watch, retry], schedules=[schedule])


def _watch(context: dg.SensorEvaluationContext, loaded: Loaded) -> _Answer:
    """The cursor holds the files' state at the last tick, and whether that has been published."""
    study = _reread(loaded)
    if loaded.refresh.watch and not study.refresh.watch:
        return dg.SkipReason("The study file now sets watch = false.")
    cursor = json.loads(context.cursor or "{}")
    cursor = cursor if isinstance(cursor, dict) else {}  # release 0.1 kept its last request
    now, attempts = files_state(loaded.path), Attempts.of(context.instance, loaded)
    if now != cursor.get("seen"):
        context.update_cursor(json.dumps({"seen": now}))
        return dg.SkipReason("Waiting for the files to stop changing.")
    if cursor.get("published"):
        return dg.SkipReason(_UNCHANGED)
    if attempts.is_under_way:
        return dg.SkipReason(_UNDER_WAY)
    if attempts.cause != now:
        # Files that are put back as they were need a run too, which clears the red marks.
        if attempts.has_failed or not _is_published(loaded, study):
            return attempts.request(now)
    elif attempts.has_failed:
        return attempts.retry()
    elif attempts.status == dg.DagsterRunStatus.CANCELED:
        return dg.SkipReason("The refresh was cancelled. The next change starts another.")
    context.update_cursor(json.dumps({"seen": now, "published": True}))
    return dg.SkipReason(_UNCHANGED)


def _tick(context: dg.ScheduleEvaluationContext, loaded: Loaded) -> _Answer:
    if _reread(loaded).refresh.schedule != loaded.refresh.schedule:
        return dg.SkipReason("The study file no longer has this schedule.")
    attempts = Attempts.of(context.instance, loaded)
    if attempts.is_under_way and attempts.cause:
        return dg.SkipReason(_UNDER_WAY)
    if not _is_current(loaded):
        return attempts.request(f"{_SCHEDULED}-{time.time():.0f}")
    confirmed = dg.AssetObservation(asset_key(loaded.name), description=_UNCHANGED)
    context.instance.report_runless_asset_event(confirmed)
    return dg.SkipReason(_UNCHANGED)


def _reread(loaded: Loaded) -> Study:
    """A broken file fails every tick, until it is mended."""
    try:
        study = loaded.reread()
        loaded.folder.require_owner()
    except (Problem, OSError) as problem:
        raise dg.Failure(str(problem)) from None
    return study


def _is_published(loaded: Loaded, study: Study) -> bool:
    """Return whether the files alone show that a run would publish nothing."""
    newest = loaded.folder.newest()
    manifest = Manifest.if_sound(newest)
    if not (newest and manifest) or manifest.unrepeatable or damaged_files(newest):
        return False
    try:
        recipes = current_recipes(study, plan(study), loaded.folder, Inputs())
    except (Problem, OSError):
        return False
    version = manifest.versions.get(PUBLISHING)
    return version is not None and version.recipe == recipes[PUBLISHING]


class _Impatient(Watcher):
    """All that a run says before it has the lock is that it must wait, which a tick must not."""

    has_lock = False

    def say(self, message: str) -> None:
        if not self.has_lock:
            raise Problem(message)


def _is_current(loaded: Loaded) -> bool:
    """Ask what `recsys run` asks, which reads again the inputs that have no file to watch."""
    watcher = _Impatient()
    try:
        with start_run(loaded.file(), home_folder(), watcher) as run:
            watcher.has_lock = True
            return run.current() is not None
    except (Problem, OSError):  # a run will show it, on the asset that it belongs to
        return False
