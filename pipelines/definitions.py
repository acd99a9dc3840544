"""What workspace.yaml loads: the presets, and the study files named in RECSYS_STUDIES."""

import os
from collections.abc import Iterator

import dagster as dg

from pipelines.assets import resource_key, study_assets
from pipelines.run import Run, start_run
from pipelines.study.locate import PRESETS, StudyFile, locate
from pipelines.study.study import Study
from pipelines.warehouse.folder import home_folder
from pipelines.watcher import Watcher


class _Log(Watcher):
    def say(self, message: str) -> None:
        dg.get_dagster_logger().info(message)


def _study_definitions(file: StudyFile) -> dg.Definitions:
    @dg.resource
    def run() -> Iterator[Run]:
        with start_run(file, home_folder(), _Log()) as started:
            yield started

    study = Study.read(file)
    return dg.Definitions(assets=study_assets(study), resources={resource_key(study): run})


@dg.definitions
def defs() -> dg.Definitions:
    named = filter(None, os.environ.get("RECSYS_STUDIES", "").split(os.pathsep))
    files = {file.name: file for file in map(locate, [*PRESETS, *named])}
    return dg.Definitions.merge(
        *map(_study_definitions, files.values()), dg.Definitions(executor=dg.in_process_executor)
    )
