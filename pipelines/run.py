"""One run of a study, from the lock to the publication."""

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from pipelines.interpreter import seldom_collected, short_turns
from pipelines.live.ledger import Ledger
from pipelines.live.publishing import add_experiments
from pipelines.report.headline import headline
from pipelines.report.templating import compile_report
from pipelines.sources.queries.postgres import expect_queries
from pipelines.steps import plan
from pipelines.study.locate import StudyFile
from pipelines.study.study import Study
from pipelines.versions import published_versions
from pipelines.warehouse.ahead import work_ahead
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import Database
from pipelines.warehouse.faults import Corruption, explained_faults
from pipelines.warehouse.fingerprint import digest, libraries_of, source_fingerprint
from pipelines.warehouse.folder import REPORT, RESULTS, Publication, StudyFolder
from pipelines.warehouse.inputs import Input, Inputs
from pipelines.warehouse.manifest import Manifest, damaged_files
from pipelines.warehouse.notes import Notes
from pipelines.warehouse.private import discard_private, private_database
from pipelines.warehouse.provenance import Provenance
from pipelines.warehouse.publish import write_results
from pipelines.warehouse.shrink import ShrinkGuard
from pipelines.warehouse.step import Plan
from pipelines.watcher import Watcher

T = TypeVar("T")
_PAGE = "pipelines.report.page"


class Run:
    """Made by `start_run`, which holds the study's lock for as long as the run lasts."""

    def __init__(
        self,
        study: Study,
        folder: StudyFolder,
        watcher: Watcher,
        until_done: ExitStack,
        *,
        force: bool,
        accept_shrink: bool,
    ) -> None:
        self.study, self.folder, self.inputs = study, folder, Inputs()
        self.guard = ShrinkGuard(folder, accepting=accept_shrink)
        self._watcher, self._until_done, self._force = watcher, until_done, force
        self._settings = study.model_dump_json(exclude={"refresh", "compute"})

    @cached_property
    def build(self) -> Build:
        return self.build_of(plan(self.study))

    def build_of(self, steps: Plan) -> Build:
        """A run has one build: the study's own, or one with further steps for an export."""
        database = private_database(self.folder.build, self.study.compute.sql_memory_gb)
        db = self._until_done.enter_context(database)
        expect_queries(db, self.study.server_queries())
        guard = partial(self.guard.check, db)
        return Build(db, steps, self.inputs, self.folder.home, self._watcher, guard)

    def current(self) -> Publication | None:
        """Return the newest publication, if it is whole and this run could only make it again."""
        files, newest = self._files, self.folder.newest()  # a missing file is named before any work
        manifest = Manifest.if_sound(newest)
        if self._force or not (newest and manifest) or damaged_files(newest):
            return None
        is_current = (
            manifest.notes.still_hold(self.inputs)
            and manifest.fingerprint == self._fingerprint(files, manifest.unrepeatable)
            and all(
                self.build.ensure(name).version == version
                for name, version in manifest.unrepeatable.items()
            )
        )
        return newest if is_current else None

    def read_inputs(self) -> None:
        """Read and guard every input, so that a short one is refused before any work."""
        for step in self.build.plan.steps.values():
            if step.usable:
                self.build.ensure(step.name)

    def publish(self) -> Publication:
        """Publish the results and their report together, unless they are current already."""
        publication = self.current() or self._publish_anew()
        self._force = False
        self.folder.show(publication)
        Ledger(self.folder).catch_up()  # before pruning can take what was served
        self.folder.prune(self.study.refresh.keep)
        return publication

    @cached_property
    def _files(self) -> list[Input]:
        return [self.inputs[path] for path in self.study.inputs()]

    def _fingerprint(self, files: list[Input], unrepeatable: Collection[str]) -> str:
        """Files that only unrepeatable steps read are left out, as those steps' rows decide."""
        if unrepeatable:
            steps = (
                step for step in self.build.plan.steps.values() if step.name not in unrepeatable
            )
            files = [self.inputs[path] for step in steps for path in step.inputs]
        hashes = [(file.path.name, file.sha256) for file in files]
        return digest(source_fingerprint(), self._settings, hashes)

    def _publish_anew(self) -> Publication:
        self._name_damage()
        self.read_inputs()
        work_ahead(self.build)
        built = self.build.ensure_all()
        self._watcher.step("results", len(built) + 1)
        modules = {module for step in self.build.plan.steps.values() for module in step.modules}
        code = Notes(libraries=libraries_of([_PAGE, *modules]))
        notes = Notes.merged([code, *(step.notes for step in built.values())])
        unrepeatable = {
            name: step.version for name, step in built.items() if not step.notes.repeatable
        }
        with self.folder.publishing() as staging:
            summary = self._write(staging, self._provenance(notes))
            Manifest(
                fingerprint=self._fingerprint(self._files, unrepeatable),
                headline=summary,
                study_folder=self.folder.study_file.parent,
                notes=notes,
                unrepeatable=unrepeatable,
                usable=self.guard.usable,
                versions=published_versions(
                    self.study, self.build, notes.files, self.folder.next_number()
                ),
            ).write(staging)
        return self.folder.publications()[-1]

    def _write(self, staging: Path, provenance: Provenance) -> str:
        """Write the results and the report, and return the headline.

        Python draws the report while DuckDB writes, first the results and then its own log.
        """
        with self.build.twin() as writer, ThreadPoolExecutor(1) as meanwhile:
            written = meanwhile.submit(write_results, writer, provenance, self.folder, staging)
            logged = meanwhile.submit(writer.db.run, "checkpoint")
            from pipelines.report import page  # matplotlib is slow to import

            drawn = page.figures(self.build.db)
            compile_report()
            written.result()
            add_experiments(self.study, self.build, Ledger(self.folder), staging)
            with Database(staging / RESULTS, read_only=True) as results:
                (staging / REPORT).write_text(page.page(results, drawn), "utf-8")
                summary = headline(results)
            logged.result()
        return summary

    def _provenance(self, notes: Notes) -> Provenance:
        noted = (self.inputs[path] for path in notes.files)
        return Provenance(
            study=self.study.name,
            publication=self.folder.next_number(),
            note=self.study.note,
            settings=self._settings,
            inputs=list(dict.fromkeys([*self._files, *noted])),
            libraries=notes.libraries,
        )

    def _name_damage(self) -> None:
        if newest := self.folder.newest():
            for file in damaged_files(newest):
                self._watcher.say(f"{file} is missing or damaged, so the study is published anew.")


@contextmanager
def start_run(
    file: StudyFile,
    home: Path,
    watcher: Watcher,
    *,
    force: bool = False,
    accept_shrink: bool = False,
) -> Iterator[Run]:
    study, folder = Study.read(file), StudyFolder(home, file)
    with explained_faults(home), folder.locked(watcher.say), seldom_collected(), short_turns():
        if force:
            discard_private(folder.build)
        until_done = ExitStack()
        run = Run(study, folder, watcher, until_done, force=force, accept_shrink=accept_shrink)
        try:
            with explained_faults(home), until_done:
                yield run
        except Corruption:
            discard_private(folder.build)
            raise


def mending(attempt: Callable[[], T], watcher: Watcher) -> T:
    """Call something that starts a run, and once more if its private database was damaged."""
    try:
        return attempt()
    except Corruption:
        watcher.say("The private database was damaged, so its steps are made again.")
        return attempt()
