"""Where an export must not land: on, or among, what a study reads, or in its home's own files."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from pipelines.export.named import Named, named_by, real
from pipelines.sources.queries.parsed import ParsedQuery
from pipelines.study.locate import StudyFile
from pipelines.warehouse.folder import StudyFolder, is_kept_by_home
from pipelines.warehouse.manifest import Manifest
from recsys.errors import Problem


class Protected:
    """It goes by the study file's text, so it holds while the settings are invalid too."""

    def __init__(self, study: StudyFile, home: Path) -> None:
        self._study, self._home = study, home
        self._named = [*named_by(study), *map(Named, _queried(study))]
        self._files: list[Collection[Path]] = [[study.path], self._noted()]

    def add(self, files: Collection[Path]) -> None:
        """Protect these files too, and any that join the collection as a run goes on."""
        self._files.append(files)

    def require_free(self, target: Path) -> None:
        # The name and, if that is a link, what it leads to.
        places = {real(target.parent) / target.name, real(target)}
        if (
            target.suffix == ".duckdb"
            or any(is_kept_by_home(place, self._home) for place in places)
            or self._is_read(target)
        ):
            raise Problem(f"{target} is one of the study's own files; export to another")
        for named in self._named:
            if any(named.takes_in(place) for place in {*places, target.absolute()}):
                raise Problem(
                    f"{target} would be among the study's own files, as it reads {named.path}; "
                    "export to another place"
                )

    def _is_read(self, target: Path) -> bool:
        """Files are compared as the system knows them, so no link or spelling gets past."""
        files = chain(*self._files, *(named.files for named in self._named))
        return target.exists() and any(file.exists() and file.samefile(target) for file in files)

    def _noted(self) -> list[Path]:
        """Return the further files that the last publication read, and where they are if moved."""
        newest = StudyFolder(self._home, self._study).newest()
        if not (manifest := Manifest.if_sound(newest)):
            return []
        then, now, files = manifest.study_folder, self._study.path.parent, manifest.notes.files
        moved = (now / file.relative_to(then) for file in files if file.is_relative_to(then))
        return [*files, *moved]


def _queried(study: StudyFile) -> Iterator[Path]:
    """Yield the files and globs that the study's queries read."""
    for table in study.document.values():
        if isinstance(table, dict) and isinstance(query := table.get("query"), str):
            with suppress(Problem):  # whatever it has in quotes is still among the named
                for reference in ParsedQuery(query, study.path.parent).references.values():
                    yield from reference.paths
