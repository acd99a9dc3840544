"""The check on `results` that says when they are overdue.

Dagster's freshness policies count only materialisations, so they would call results overdue that a
skipped tick has just found to be current.
"""

import time

import dagster as dg

from pipelines.assets.keys import asset_key
from pipelines.assets.metadata import ERROR, markdown
from pipelines.assets.provenance import shown
from pipelines.service.internals import last_tick
from pipelines.service.loaded import Loaded
from pipelines.versions import PUBLISHING

_NAME = "up_to_date"
_GRACE = 3600  # seconds that a refresh may take


def overdue_check(loaded: Loaded) -> dg.AssetChecksDefinition:
    @dg.asset_check(
        asset=asset_key(loaded.name),
        name=_NAME,
        description="The study file loads, and no refresh is more than an hour overdue.",
    )
    def check(context: dg.AssetCheckExecutionContext) -> dg.AssetCheckResult:
        return timeliness(context.instance, loaded, time.time())

    return check


def timeliness(instance: dg.DagsterInstance, loaded: Loaded, now: float) -> dg.AssetCheckResult:
    finding = loaded.problem or _lateness(instance, loaded, now - _GRACE)
    return dg.AssetCheckResult(
        check_name=_NAME,
        passed=not finding,
        description=finding and markdown(finding),
        severity=ERROR,
    )


def _lateness(instance: dg.DagsterInstance, loaded: Loaded, deadline: float) -> str | None:
    latest, refresh = shown(instance, loaded.name, [PUBLISHING])[PUBLISHING], loaded.refresh
    is_stale = latest.version.recipe != loaded.recipes[PUBLISHING]
    if loaded.is_watched and is_stale and loaded.at < deadline:
        return "Overdue: the study's files changed over an hour ago, and nothing was published."
    if refresh.schedule:
        due = last_tick(refresh.schedule, refresh.timezone, deadline)
        idle_ticks = instance.fetch_observations(asset_key(loaded.name), limit=1).records
        confirmed = max([latest.at, *(tick.timestamp for tick in idle_ticks)]) or loaded.at
        if confirmed < due.timestamp():
            return (
                f"Overdue: no refresh has succeeded since the one due at {due:%Y-%m-%d %H:%M %Z}."
            )
    return None
