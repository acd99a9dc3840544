"""Runs a study once for each seed, and leaves the study's own results alone.

Each seed has a folder like a study's, under build/seeds/. So it has its own cached steps and its
own publication, and a comparison that was killed finds both.
"""

from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pipelines.compare.sources import SharedSources
from pipelines.disk import taking_turns
from pipelines.run import Run, mending
from pipelines.study.locate import StudyFile
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.faults import Corruption, explained_faults
from pipelines.warehouse.folder import Publication, StudyFolder
from pipelines.warehouse.inputs import Inputs
from pipelines.warehouse.manifest import Manifest
from pipelines.warehouse.private import discard_private
from pipelines.warehouse.step import Plan
from pipelines.watcher import Watcher

_ABOUT_REAL_USERS = ("live", "experiment")  # these tables decide none of the test's figures


class Seeds:
    def __init__(self, file: StudyFile, home: Path, watcher: Watcher) -> None:
        self.study = Study.read(file)
        self._file, self._home, self._watcher = file, home, watcher
        self._own = StudyFolder(home, file)
        self._own.require_owner()
        self._folder = self._own.build / "seeds"
        self._inputs = Inputs()  # shared, so that every seed is of the same bytes
        for path in self.study.inputs():  # a missing file is named before any study's work
            _ = self._inputs[path]

    def publications(self, count: int) -> Generator[tuple[int, Publication], None, None]:
        """Yield the results of the study's own seed, and of those that follow it."""
        first = self.study.protocol.seed
        kept: dict[str, Any] = {}  # what one seed's build keeps in memory serves the next
        self._folder.mkdir(parents=True, exist_ok=True)
        waiting = f"Waiting for another comparison of {self.study.name} to finish."
        sources = SharedSources(self.study, self._folder, self._inputs, self._home, self._watcher)
        with taking_turns(self._folder, partial(self._watcher.say, waiting)), sources:
            for seed in range(first, first + count):
                self._watcher.begin(f"{self.study.name}, seed {seed}")
                own = self._own_results() if seed == first else None
                attempt = partial(self._published, seed, sources, kept)
                yield seed, own or mending(attempt, self._watcher)

    def _own_results(self) -> Publication | None:
        """Return what `recsys run` published, if its files alone show that it is current."""
        manifest = Manifest.if_sound(self._own.newest())
        if not manifest or manifest.unrepeatable:
            return None
        run = Run(self.study, self._own, Watcher(), ExitStack(), force=False, accept_shrink=False)
        run.inputs = self._inputs
        return run.current()

    def _published(self, seed: int, sources: SharedSources, kept: dict[str, Any]) -> Publication:
        tables = self._file.document
        tables = {name: tables[name] for name in tables if name not in _ABOUT_REAL_USERS}
        tables |= {"protocol": tables.get("protocol", {}) | {"seed": seed}, "refresh": {"keep": 1}}
        study = Study.read(replace(self._file, document=tables))
        folder = StudyFolder(self._folder, replace(self._file, name=str(seed)))
        folder.home = self._home  # where fetched pages and embeddings are kept
        folder.build.mkdir(parents=True, exist_ok=True)
        try:
            with explained_faults(self._home), ExitStack() as until_done:
                run = _SeedRun(
                    study, folder, self._watcher, until_done, force=False, accept_shrink=True
                )
                run.inputs, run.sources, run.kept = self._inputs, sources, kept
                return run.publish()
        except Corruption:
            sources.discard()
            discard_private(folder.build)
            raise


class _SeedRun(Run):
    """Its results serve nobody, so it accepts an input that has shrunk."""

    sources: SharedSources
    kept: dict[str, Any]

    def build_of(self, steps: Plan) -> Build:
        build = super().build_of(self.sources.serving(steps))
        build.kept = self.kept
        return build
