"""What workspace.yaml loads: the studies named in RECSYS_STUDIES, or else the demo."""

import time
from collections.abc import Iterator
from contextlib import closing

import dagster as dg
from pydantic import TypeAdapter

from pipelines.assets import study_assets
from pipelines.assets.keys import slug
from pipelines.assets.runner import Runner
from pipelines.run import start_run
from pipelines.service.health import health_check
from pipelines.service.internals import handed_down
from pipelines.service.loaded import Loaded, load_studies
from pipelines.service.refresh import refresh_definitions
from pipelines.service.upkeep import claim_run, upkeep_sensor
from pipelines.warehouse.folder import home_folder
from pipelines.watcher import Watcher

_STUDIES = TypeAdapter(list[Loaded])


@dg.definitions
def defs() -> dg.Definitions:
    # A run keeps the graph that it was started on, whatever has become of the study's file.
    saved = handed_down("studies", lambda: _STUDIES.dump_json(load_studies()).decode())
    studies = _STUDIES.validate_json(saved)
    shared = dg.Definitions(sensors=[upkeep_sensor(studies)], executor=dg.in_process_executor)
    return dg.Definitions.merge(shared, *map(_study, studies), *map(refresh_definitions, studies))


def _study(loaded: Loaded) -> dg.Definitions:
    @dg.resource(description=f"The lock and the private database of {loaded.name}.")
    def runner(context: dg.InitResourceContext) -> Iterator[Runner]:
        if context.instance and context.run:
            claim_run(context.instance, context.run.run_id)
        log = _Log()
        made = Runner(lambda: start_run(loaded.file(), home_folder(), log), log)
        with closing(made):
            yield made

    return dg.Definitions(
        study_assets(loaded.name, loaded.nodes, loaded.note, loaded.recipes),
        asset_checks=[health_check(loaded)],
        resources={slug(loaded.name): runner},
    )


class _Log(Watcher):
    _last_said = 0.0

    def say(self, message: str) -> None:
        dg.get_dagster_logger().warning(message)

    def advance(self, task: str, done: int, total: int | None) -> None:
        if time.monotonic() - self._last_said > 30:
            self._last_said = time.monotonic()
            dg.get_dagster_logger().info(f"{task}: {done:,}" + (f" of {total:,}" if total else ""))
