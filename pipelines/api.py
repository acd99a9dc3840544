"""Studies from Python: `run_study("study.toml").sql("from verdict")`."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from pipelines.run import start_run
from pipelines.study.locate import locate
from pipelines.warehouse.database import Database
from pipelines.warehouse.folder import REPORT, RESULTS, Publication, home_folder
from pipelines.watcher import Watcher


@dataclass(frozen=True)
class Results:
    """One publication of a study. Later runs do not change what it answers."""

    folder: Path
    publication: Publication

    @property
    def headline(self) -> str:
        return self.publication.manifest["headline"]

    @property
    def report(self) -> Path:
        return self.publication.path / REPORT

    def sql(self, query: str) -> pl.DataFrame:
        with Database(self.publication.path / RESULTS, read_only=True) as db:
            return db.frame(query)


def run_study(
    study: str | Path = "demo",
    home: str | Path | None = None,
    *,
    accept_shrink: bool = False,
    watcher: Watcher | None = None,
) -> Results:
    """Do what `recsys run` does. A failure that the user can mend raises `Problem`."""
    watcher = watcher or Watcher()
    with start_run(locate(study), home_folder(home), watcher) as run:
        if run.current():
            watcher.say("Nothing has changed since these results were made.")
        else:
            from pipelines.assets.materialise import materialise  # Dagster is slow to import

            materialise(run, accept_shrink=accept_shrink)
        return Results(run.folder.path, run.publish())
