"""What workspace.yaml loads: the presets, and the study files named in RECSYS_STUDIES."""

import re
import time
from collections.abc import Iterator
from pathlib import Path

import dagster as dg

from pipelines.assets import results_asset, slug, study_assets
from pipelines.assets.refresh import Loaded, refresh_definitions
from pipelines.run import Run, start_run
from pipelines.steps import plan
from pipelines.study.locate import PRESETS, locate, named_studies
from pipelines.study.options import Refresh
from pipelines.study.study import Study
from pipelines.warehouse.folder import home_folder
from pipelines.watcher import Watcher
from recsys.errors import Problem


@dg.definitions
def defs() -> dg.Definitions:
    studies: dict[str, dg.Definitions] = {}
    for path in dict.fromkeys([*named_studies(), *PRESETS.values()]):
        name = _name(path)
        if slug(name) not in studies:
            studies[slug(name)] = _study(name, path)
        elif path not in PRESETS.values():  # a file replaces a preset, but not another file
            clash = f"{name}_clash_{len(studies)}"
            studies[slug(clash)] = _broken(clash, path, f'another study is named "{name}" too')
    return dg.Definitions.merge(*studies.values(), dg.Definitions(executor=dg.in_process_executor))


def _name(path: Path) -> str:
    try:
        return locate(path).name
    except (Problem, OSError):
        return re.sub(r"[^A-Za-z0-9_-]", "_", path.stem) or "study"


def _study(name: str, path: Path) -> dg.Definitions:
    try:
        study = Study.read(locate(path))
        steps = plan(study)
        # Presets download data, so they wait to be asked.
        watch = study.refresh.watch and path not in PRESETS.values()
        refresh = refresh_definitions(Loaded(name, path, steps), study.refresh, watch=watch)
    except (Problem, OSError, dg.DagsterInvalidDefinitionError) as problem:
        return _broken(name, path, str(problem))
    assets = dg.Definitions(study_assets(name, steps, study.note), resources=_run(name, path))
    return dg.Definitions.merge(assets, refresh)


def _broken(name: str, path: Path, problem: str) -> dg.Definitions:
    """Stand in for a study that cannot be loaded. It runs as soon as its file is mended."""
    asset = results_asset(name, f"This study cannot be loaded: {problem}", [])
    refresh = refresh_definitions(Loaded(name, path, None), Refresh(), watch=True)
    return dg.Definitions.merge(dg.Definitions([asset], resources=_run(name, path)), refresh)


class _Log(Watcher):
    _last_said = 0.0

    def say(self, message: str) -> None:
        dg.get_dagster_logger().warning(message)

    def advance(self, task: str, done: int, total: int | None) -> None:
        if time.monotonic() - self._last_said > 30:
            self._last_said = time.monotonic()
            dg.get_dagster_logger().info(f"{task}: {done:,}" + (f" of {total:,}" if total else ""))


def _run(name: str, path: Path) -> dict[str, dg.ResourceDefinition]:
    @dg.resource(description=f"The lock and the private database of {name}.")
    def run() -> Iterator[Run]:
        try:
            with start_run(locate(path), home_folder(), _Log()) as started:
                yield started
        except Problem as problem:
            raise dg.Failure(str(problem), allow_retries=False) from None

    return {slug(name): run}
