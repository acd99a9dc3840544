"""One comparison, from its studies to its folder."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from pipelines.compare.database import Gathering
from pipelines.compare.displays import parts
from pipelines.compare.output import OutputFolder
from pipelines.compare.page import headline, page
from pipelines.compare.paper import DOCUMENT, paper_files
from pipelines.compare.request import Request
from pipelines.compare.seeds import Seeds
from pipelines.export.protected import Protected
from pipelines.interrupts import interruptible
from pipelines.scratch import scratch_folder
from pipelines.study.locate import StudyFile
from pipelines.warehouse.database import Database
from pipelines.warehouse.faults import explained_faults
from pipelines.warehouse.folder import REPORT, RESULTS
from pipelines.watcher import Watcher
from recsys.errors import Problem


@dataclass(frozen=True, repr=False)
class Comparison:
    report: Path
    database: Path
    paper: Path
    headline: str

    def sql(self, query: str) -> pl.DataFrame:
        with interruptible(), Database(self.database, read_only=True) as db:
            return db.frame(query)

    def __repr__(self) -> str:
        return self.headline


def compare(
    files: Sequence[StudyFile], request: Request, home: Path, output: Path, watcher: Watcher
) -> Comparison:
    runners = [Seeds(file, home, watcher) for file in files]
    studies = [runner.study for runner in runners]
    request.require_met_by(studies)
    folder = OutputFolder(output, (Protected(file, home) for file in files))
    with explained_faults(output), scratch_folder() as scratch:
        database = Path(scratch, RESULTS)
        with Database(database) as db:
            memory = max(study.compute.sql_memory_gb for study in studies)
            db.run(f"set memory_limit = '{memory}GB'")
            gathering = Gathering(db, request, studies)
            for runner in runners:
                _gather(runner, gathering, request.seeds)
            watcher.begin("comparison")
            watcher.step("results", 1)
            gathering.finish()
            shown = parts(db)
            written = paper_files(shown) | {REPORT: page(db, shown).encode()}
            summary = headline(db, shown)
        folder.write(database, written)
    return Comparison(output / REPORT, output / RESULTS, output / DOCUMENT, summary)


def _gather(runner: Seeds, gathering: Gathering, seeds: int) -> None:
    try:
        with closing(runner.publications(seeds)) as publications:  # which frees the study's lock
            for seed, publication in publications:
                gathering.add(runner.study, seed, publication)
    except Problem as problem:
        raise Problem(f"{runner.study.name}: {problem}") from problem
