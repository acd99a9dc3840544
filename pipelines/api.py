"""Studies from Python: `run_study("study.toml").sql("from verdict")`."""

import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from pipelines.compare.request import Request, require_distinct
from pipelines.interrupts import interruptible
from pipelines.notebook.display import summary
from pipelines.notebook.given import GivenStudy, as_file, name_of
from pipelines.notebook.progress import watching
from pipelines.run import mending, start_run
from pipelines.study.locate import StudyFile, full_path
from pipelines.warehouse.folder import REPORT, Publication, home_folder
from pipelines.warehouse.manifest import Manifest
from pipelines.warehouse.results import opened
from pipelines.watcher import Watcher

if TYPE_CHECKING:
    from pipelines.compare.run import Comparison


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

    def __repr__(self) -> str:
        return self.headline

    def _repr_html_(self) -> str:
        with opened(self.publication) as db:
            return summary(db, self.report)


def run_study(
    study: GivenStudy = "demo",
    home: str | Path | None = None,
    *,
    force: bool = False,
    accept_shrink: bool = False,
    watcher: Watcher | None = None,
) -> Results:
    """Do what `recsys run` does. A failure that the user can mend raises `Problem`."""
    folder, name = home_folder(home), name_of(study)
    # Dicts with no name share a folder, so the last run's data says nothing about this one's.
    accept_shrink = accept_shrink or (isinstance(study, Mapping) and "name" not in study)
    with watching(watcher, name) as watcher, as_file(study, folder, watcher) as file:
        return _run(file, folder, watcher, force=force, accept_shrink=accept_shrink)


def compare_studies(
    studies: Sequence[GivenStudy] | GivenStudy,
    output: str | Path = "comparison",
    home: str | Path | None = None,
    *,
    seeds: int = 1,
    metrics: Sequence[str] | str = (),
    cutoffs: Sequence[int] | int = (),
    model: str | None = None,
    watcher: Watcher | None = None,
) -> "Comparison":
    """Do what `recsys compare` does."""
    from pipelines.compare.run import compare  # matplotlib is slow to import

    metrics = [metrics] if isinstance(metrics, str) else metrics
    cutoffs = [cutoffs] if isinstance(cutoffs, int) else cutoffs
    request, folder = Request(seeds, metrics, cutoffs, model), home_folder(home)
    if isinstance(studies, str | Path | Mapping):
        studies = [studies]
    require_distinct([name_of(study) for study in studies])
    with watching(watcher, "comparison") as watcher, ExitStack() as stack:
        files = [stack.enter_context(as_file(study, folder, watcher)) for study in studies]
        return compare(files, request, folder, full_path(output), watcher)


def _run(
    file: StudyFile, home: Path, watcher: Watcher, *, force: bool, accept_shrink: bool
) -> Results:
    def attempt() -> Results:
        with start_run(file, home, watcher, force=force, accept_shrink=accept_shrink) as run:
            if run.current():
                watcher.say("Nothing has changed since these results were made.")
            return Results(run.folder.path, run.publish())

    return mending(attempt, watcher)
