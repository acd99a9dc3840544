"""The folder that a comparison writes. It replaces an earlier comparison's files, and no others."""

import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from pipelines.compare.paper import DOCUMENT
from pipelines.disk import whole_or_nothing
from pipelines.export.protected import Protected
from pipelines.warehouse.database import Database, DatabaseError
from pipelines.warehouse.folder import REPORT, RESULTS
from pipelines.warehouse.results import is_lock
from recsys.errors import Problem

_LISTING = ".comparison"  # names the files that were written, a line each


class OutputFolder:
    def __init__(self, path: Path, protections: Iterable[Protected]) -> None:
        """A folder that cannot serve is refused here, before any study has run."""
        self.path, self._protections = path, list(protections)
        self._require_free([RESULTS, REPORT, DOCUMENT])
        path.mkdir(parents=True, exist_ok=True)

    def write(self, database: Path, files: Mapping[str, bytes]) -> None:
        names, earlier = [RESULTS, *files], self._written()
        self._require_free(names)
        self._list([*earlier, *names])  # first, so that a killed write leaves nothing unlisted
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            with whole_or_nothing(self.path / name, rivals=True) as draft:
                draft.write_bytes(content)
        with whole_or_nothing(self.path / RESULTS, rivals=True) as draft:
            shutil.copyfile(database, draft)
            # A log that a client left beside the old database would ruin the new one.
            (self.path / f"{RESULTS}.wal").unlink(missing_ok=True)
        for name in set(earlier) - set(names):
            (self.path / name).unlink(missing_ok=True)
            with suppress(OSError):  # it holds other files
                (self.path / name).parent.rmdir()
        self._list(names)

    def _require_free(self, names: Iterable[str]) -> None:
        earlier = self._written()
        for name in names:
            if name != RESULTS:  # every database counts as a study's own, so ours would too
                for protected in self._protections:
                    protected.require_free(self.path / name)
            if (self.path / name).exists() and name not in earlier:
                raise Problem(
                    f"{self.path / name} is there already, and no comparison wrote it; name "
                    "another folder with -o"
                )
        try:
            with Database(self.path / RESULTS, read_only=True):
                pass
        except DatabaseError as error:  # one that is missing or damaged is only replaced
            if is_lock(error):
                raise Problem(
                    f"another program has {self.path / RESULTS} open for writing; close it, or "
                    "name another folder with -o"
                ) from error

    def _written(self) -> list[str]:
        listing = self.path / _LISTING
        names = listing.read_text("utf-8").splitlines() if listing.is_file() else []
        return [name for name in names if self.path in (self.path / name).resolve().parents]

    def _list(self, names: Iterable[str]) -> None:
        with whole_or_nothing(self.path / _LISTING, rivals=True) as draft:
            draft.write_text("".join(f"{name}\n" for name in dict.fromkeys(names)), "utf-8")
