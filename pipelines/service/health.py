"""The check on `results` that says when they are lost, failing to refresh or overdue.

Dagster's freshness policies count only materialisations, so they would call results overdue that a
skipped tick has just found to be current.
"""

import time

import dagster as dg

from pipelines.assets.keys import asset_key
from pipelines.assets.metadata import ERROR, markdown
from pipelines.assets.provenance import shown
from pipelines.service.attempts import Attempts
from pipelines.service.internals import last_tick, shown_check
from pipelines.service.loaded import Loaded
from pipelines.versions import PUBLISHING
from pipelines.warehouse.folder import REPORT, StudyFolder
from pipelines.warehouse.manifest import damaged_files

_NAME = "up_to_date"
_GRACE = 3600  # seconds that a refresh may take


def health_check(loaded: Loaded) -> dg.AssetChecksDefinition:
    @dg.asset_check(
        asset=asset_key(loaded.name),
        name=_NAME,
        description="Checks that the study file loads, its results are whole, and no refresh has "
        "failed or is more than an hour overdue.",
    )
    def check(context: dg.AssetCheckExecutionContext) -> dg.AssetCheckResult:
        return health(context.instance, loaded, time.time())

    return check


def health(instance: dg.DagsterInstance, loaded: Loaded, now: float) -> dg.AssetCheckResult:
    finding = (
        loaded.problem
        or _failure(instance, loaded)
        or _loss(instance, loaded)
        or _lateness(instance, loaded, now - _GRACE)
    )
    return dg.AssetCheckResult(
        check_name=_NAME,
        passed=not finding,
        description=finding and markdown(finding),
        severity=ERROR,
    )


def is_shown_failing(instance: dg.DagsterInstance, study: str) -> bool:
    check = shown_check(instance, dg.AssetCheckKey(asset_key(study), _NAME))
    return check is not None and not check.passed


def _failure(instance: dg.DagsterInstance, loaded: Loaded) -> str | None:
    """A run that was to make `results` and did not counts until they are next confirmed."""
    key, confirmed = asset_key(loaded.name), _confirmed(instance, loaded)
    # A run of several studies may have made these results, and then failed on another's.
    makers = [made.run_id for made in instance.fetch_materializations(key, limit=1).records]
    for record in Attempts.of(instance, loaded).records:
        run, is_news = record.dagster_run, (record.end_time or 0) > confirmed
        is_refresh = run.asset_selection is None or key in run.asset_selection
        if run.is_failure and is_news and is_refresh and run.run_id not in makers:
            return f"The last refresh failed: {_reason(instance, run)}"
    return None


def _reason(instance: dg.DagsterInstance, run: dg.DagsterRun) -> str:
    """Prefer our own words, from the first step that failed, to Dagster's on the whole run."""
    for entry in instance.all_logs(run.run_id, dg.DagsterEventType.STEP_FAILURE):
        if ours := entry.get_dagster_event().step_failure_data.user_failure_data:
            return str(ours.description)
    ends = instance.all_logs(run.run_id, dg.DagsterEventType.RUN_FAILURE)
    return " ".join(entry.message for entry in ends)


def _loss(instance: dg.DagsterInstance, loaded: Loaded) -> str | None:
    was_published = shown(instance, loaded.name, [PUBLISHING])[PUBLISHING].at > 0
    if not (was_published or loaded.folder.newest()):
        return None
    damage = _damage(loaded.folder)
    return damage and f"{damage}. Restore the files, or materialise results to publish anew."


def _damage(folder: StudyFolder) -> str | None:
    newest = folder.newest()
    if newest is None:
        return f"The results are gone: {folder.path} holds no publication"
    if (number := folder.last_shown()) > newest.number:
        return f"Publication {number} is gone from {newest.path.parent}"
    if damaged := damaged_files(newest):
        return f"{damaged[0]} is missing or damaged"
    return None if (folder.path / REPORT).is_file() else f"{folder.path / REPORT} is missing"


def _lateness(instance: dg.DagsterInstance, loaded: Loaded, deadline: float) -> str | None:
    latest, refresh = shown(instance, loaded.name, [PUBLISHING])[PUBLISHING], loaded.refresh
    is_stale = latest.version.recipe != loaded.recipes[PUBLISHING]
    if loaded.is_watched and is_stale and loaded.at < deadline:
        return "Overdue: the study's files changed over an hour ago, and nothing was published."
    if refresh.schedule:
        due = last_tick(refresh.schedule, refresh.timezone, deadline)
        if (_confirmed(instance, loaded) or loaded.at) < due.timestamp():
            return (
                f"Overdue: no refresh has succeeded since the one due at {due:%Y-%m-%d %H:%M %Z}."
            )
    return None


def _confirmed(instance: dg.DagsterInstance, loaded: Loaded) -> float:
    """Return when the results were last made, or found by a tick to be current, or else 0."""
    made = shown(instance, loaded.name, [PUBLISHING])[PUBLISHING].at
    idle_ticks = instance.fetch_observations(asset_key(loaded.name), limit=1).records
    return max([made, *(tick.timestamp for tick in idle_ticks)])
