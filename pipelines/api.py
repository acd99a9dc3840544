"""Studies from Python: `run_study("study.toml").sql("from verdict")`."""

import weakref
from pathlib import Path

import polars as pl

from pipelines.interrupts import interruptible
from pipelines.run import mending, start_run
from pipelines.study.locate import locate
from pipelines.warehouse.folder import REPORT, Publication, home_folder
from pipelines.warehouse.manifest import Manifest
from pipelines.warehouse.results import opened
from pipelines.watcher import Watcher


class Results:
    """One publication of a study. It is not pruned while this lives, so its answers stay."""

    def __init__(self, folder: Path, publication: Publication) -> None:
        self.folder, self.publication = folder, publication
        self.headline = Manifest.of(publication).headline
        self.report = publication.path / REPORT
        weakref.finalize(self, publication.hold().close)

    def sql(self, query: str) -> pl.DataFrame:
        with interruptible(), opened(self.publication) as db:
            return db.frame(query)


def run_study(
    study: str | Path = "demo",
    home: str | Path | None = None,
    *,
    force: bool = False,
    accept_shrink: bool = False,
    watcher: Watcher | None = None,
) -> Results:
    """Do what `recsys run` does. A failure that the user can mend raises `Problem`."""
    file, folder, watcher = locate(study), home_folder(home), watcher or Watcher()

    def attempt() -> Results:
        with start_run(file, folder, watcher, force=force, accept_shrink=accept_shrink) as run:
            if run.current():
                watcher.say("Nothing has changed since these results were made.")
            else:
                run.read_inputs()
                from pipelines.assets.materialise import materialise  # Dagster is slow to import

                materialise(run)
            return Results(run.folder.path, run.publish())

    return mending(attempt, watcher)
