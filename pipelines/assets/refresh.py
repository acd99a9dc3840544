"""What starts a study's runs unattended: a sensor on its files, and its schedule."""

import json
from dataclasses import dataclass
from pathlib import Path

import dagster as dg

from pipelines.assets import results_key, slug
from pipelines.steps import plan
from pipelines.study.locate import locate
from pipelines.study.options import Refresh
from pipelines.study.study import Study
from pipelines.warehouse.fingerprint import digest
from pipelines.warehouse.folder import StudyFolder, home_folder
from pipelines.warehouse.inputs import stamp
from pipelines.warehouse.manifest import Manifest
from pipelines.warehouse.step import Plan
from recsys.errors import Problem


@dataclass(frozen=True)
class Loaded:
    """A study as it was when Dagster loaded the definitions. Its file may have changed since."""

    name: str
    path: Path
    plan: Plan | None

    def reread(self) -> Study:
        study = Study.read(locate(self.path))
        if study.name != self.name:
            raise Problem(f'the study is now named "{study.name}"; reload the definitions')
        return study

    def noted_files(self) -> list[Path]:
        """Return the further files that the last publication's steps turned out to read."""
        newest = StudyFolder(home_folder(), locate(self.path)).newest()
        manifest = newest and Manifest.if_sound(newest)
        return list(manifest.notes.files) if manifest else []

    def request(self, study: Study) -> dg.RunRequest:
        """If the graph is out of date, run only `results`, which makes whatever it needs."""
        if self.plan and _graph(self.plan) == _graph(plan(study)):
            return dg.RunRequest()
        return dg.RunRequest(asset_selection=[results_key(self.name)], asset_check_keys=[])


def refresh_definitions(loaded: Loaded, refresh: Refresh, *, watch: bool) -> dg.Definitions:
    name = slug(loaded.name)
    job = dg.define_asset_job(
        f"refresh_{name}",
        dg.AssetSelection.groups(name),
        description=f"Brings {loaded.name} up to date, rebuilding only what has changed.",
    )

    @dg.sensor(
        name=f"watch_{name}",
        job=job,
        minimum_interval_seconds=refresh.quiet_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING if watch else dg.DefaultSensorStatus.STOPPED,
        description="Starts a run once the study file or its inputs have changed and are at rest.",
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        seen, started = json.loads(context.cursor or "[null, null]")
        try:
            study = loaded.reread()
            files = [loaded.path, *study.inputs(), *loaded.noted_files()]
            now = digest([(str(path), path.exists() and stamp(path)) for path in files])
        except (Problem, OSError) as problem:
            return dg.SkipReason(str(problem))
        context.update_cursor(json.dumps([now, now if now == seen else started]))
        if now != seen:
            return dg.SkipReason("Waiting for the files to stop changing.")
        return dg.SkipReason("Nothing has changed.") if now == started else loaded.request(study)

    if refresh.schedule is None:
        return dg.Definitions(jobs=[job], sensors=[sensor])

    @dg.schedule(
        name=f"schedule_{name}",
        job=job,
        cron_schedule=refresh.schedule,
        execution_timezone=refresh.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def schedule() -> dg.RunRequest:
        return loaded.request(loaded.reread())

    return dg.Definitions(jobs=[job], sensors=[sensor], schedules=[schedule])


def _graph(steps: Plan) -> object:
    return {name: step.deps for name, step in steps.steps.items()}, steps.checks
