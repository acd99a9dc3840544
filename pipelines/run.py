"""One run of a study, from the lock to the publication."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from pipelines.report.headline import headline
from pipelines.steps import plan
from pipelines.study.locate import StudyFile
from pipelines.study.study import Study
from pipelines.warehouse.build import Build, private_database
from pipelines.warehouse.database import Database, explained_faults
from pipelines.warehouse.fingerprint import code_fingerprint, digest
from pipelines.warehouse.folder import MANIFEST, REPORT, RESULTS, Publication, StudyFolder
from pipelines.warehouse.inputs import Input, Inputs
from pipelines.warehouse.provenance import Provenance
from pipelines.warehouse.publish import write_results
from pipelines.warehouse.shrink import input_sizes, refuse_shrunken
from pipelines.warehouse.step import Plan
from pipelines.watcher import Watcher


class Run:
    """Made by `start_run`, which holds the study's lock for as long as the run lasts."""

    def __init__(self, study: Study, folder: StudyFolder, db: Database, watcher: Watcher) -> None:
        self.study, self.folder = study, folder
        self._db, self._watcher = db, watcher
        self.failures: list[BaseException] = []  # as raised, before Dagster wraps them
        self._inputs = Inputs()
        self._settings = study.model_dump_json(exclude={"refresh", "compute"})

    @cached_property
    def files(self) -> list[Input]:
        return [self._inputs[path] for path in self.study.inputs()]

    @cached_property
    def fingerprint(self) -> str:
        return digest(
            code_fingerprint(), self._settings, [(it.path.name, it.sha256) for it in self.files]
        )

    @cached_property
    def build(self) -> Build:
        return self.build_of(plan(self.study))

    def build_of(self, steps: Plan) -> Build:
        """A run has one build: the study's own, or one with further steps for an export."""
        return Build(self._db, steps, self._inputs, self.folder.home, self._watcher)

    def current(self) -> Publication | None:
        """Return the newest publication, if this run could only make the same again."""
        newest, fingerprint = self.folder.newest(), self.fingerprint
        return newest if newest and newest.manifest["fingerprint"] == fingerprint else None

    def publish(self, *, accept_shrink: bool = False) -> Publication:
        """Publish the results and their report together, unless they are current already."""
        publication = self.current() or self._publish_anew(accept_shrink)
        self.folder.show(publication)
        self.folder.prune(self.study.refresh.keep)
        return publication

    def require_whole_inputs(self, sizes: dict[str, int]) -> None:
        """Stop if an input is empty, or has shrunk by half since the last publication."""
        previous = self.folder.newest()
        refuse_shrunken(sizes, previous.manifest["sizes"] if previous else {})

    def _publish_anew(self, accept_shrink: bool) -> Publication:
        from pipelines.report.page import page  # matplotlib is slow to import

        previous, sizes = self.folder.newest(), input_sizes(self.build)
        if not accept_shrink:
            self.require_whole_inputs(sizes)
        self._watcher.step("results", len(self.build.plan.steps) + 1)
        provenance = Provenance(
            study=self.study.name,
            publication=self.folder.next_number(),
            note=self.study.note,
            settings=self._settings,
            inputs=self.files,
        )
        manifest = {"fingerprint": self.fingerprint, "sizes": sizes}
        with self.folder.publishing() as staging:
            write_results(self.build, provenance, staging, previous.path if previous else None)
            with Database(staging / RESULTS, read_only=True) as results:
                (staging / REPORT).write_text(page(results), "utf-8")
                manifest["headline"] = headline(results)
            (staging / MANIFEST).write_text(json.dumps(manifest), "utf-8")
        return self.folder.publications()[-1]


@contextmanager
def start_run(file: StudyFile, home: Path, watcher: Watcher) -> Iterator[Run]:
    study, folder = Study.read(file), StudyFolder(home, file)
    with (
        explained_faults(home),
        folder.locked(watcher.say),
        private_database(folder.build, study.compute.sql_memory_gb) as db,
    ):
        yield Run(study, folder, db, watcher)
