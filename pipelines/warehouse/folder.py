"""A study's folder under the home: where everything lives, and who may write to it.

results.duckdb       a link to the newest publication's database
report.html          a copy of its report
published/000042/    one publication, never changed once it has this name
owner.json           the study file that made them
build/               the private database; safe to delete between runs
"""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipelines.disk import taking_turns
from pipelines.study.locate import StudyFile
from recsys.errors import Problem

RESULTS, REPORT, MANIFEST = "results.duckdb", "report.html", "manifest.json"


def home_folder(given: str | Path | None = None) -> Path:
    return Path(given or os.environ.get("RECSYS_HOME") or "recsys-results").expanduser().resolve()


@dataclass(frozen=True)
class Publication:
    path: Path

    @property
    def number(self) -> int:
        return int(self.path.name)

    @property
    def manifest(self) -> dict[str, Any]:
        """What a run needs to know about these results. An analyst may have the database locked."""
        return dict(json.loads((self.path / MANIFEST).read_text("utf-8")))


class StudyFolder:
    def __init__(self, home: Path, study: StudyFile) -> None:
        self.home = home
        self.path = home / study.name
        self.build = self.path / "build"
        self._published = self.path / "published"
        self._owner = self.path / "owner.json"
        # A study stays the owner if the home moves alone, or together with the study file.
        self._identity = (
            [f"the preset {study.path.stem}"]
            if study.is_preset
            else [str(study.path), os.path.relpath(study.path, self.path)]
        )

    def require_owner(self) -> None:
        owner = json.loads(self._owner.read_text("utf-8")) if self._owner.exists() else None
        if owner and not set(owner) & set(self._identity):
            raise Problem(
                f"{self.path} holds the results of {owner[0]}, not of {self._identity[0]}. Give "
                f"this study another name or --home; if it has only moved, delete {self._owner}"
            )

    @contextmanager
    def locked(self, say: Callable[[str], None]) -> Iterator[None]:
        """Be the only run of this study."""
        self.build.mkdir(parents=True, exist_ok=True)
        waiting = f"Waiting for another run of {self.path.name} to finish."
        with taking_turns(self.path, lambda: say(waiting)):
            self.require_owner()
            yield

    def publications(self) -> list[Publication]:
        """Return the publications, oldest first."""
        found = (Publication(path) for path in self._published.glob("*") if path.name.isdigit())
        return sorted(found, key=lambda publication: publication.number)

    def newest(self) -> Publication | None:
        return next(reversed(self.publications()), None)

    def next_number(self) -> int:
        return newest.number + 1 if (newest := self.newest()) else 1

    @contextmanager
    def publishing(self) -> Iterator[Path]:
        """Yield an empty folder to fill. One rename then makes it the newest publication."""
        staging = self.build / "staging"
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            yield staging
            for file in staging.iterdir():
                with file.open("rb+") as opened:
                    os.fsync(opened.fileno())
                file.chmod(0o444)
            self._write(self._owner, json.dumps(self._identity).encode())
            self._published.mkdir(exist_ok=True)
            staging.rename(self._published / f"{self.next_number():06}")
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def show(self, publication: Publication) -> None:
        """Point the fixed names at a publication. Doing it again mends an interrupted try."""
        # A link, as a database renamed over a fixed name would meet an analyst's stale .wal file.
        link = self.build / "link"
        link.unlink(missing_ok=True)
        with suppress(OSError):  # without links, `recsys sql` still finds the newest publication
            link.symlink_to((publication.path / RESULTS).relative_to(self.path))
        if link.is_symlink():
            link.replace(self.path / RESULTS)
        report, copy = (publication.path / REPORT).read_bytes(), self.path / REPORT
        if not copy.exists() or copy.read_bytes() != report:
            self._write(copy, report)

    def prune(self, keep: int) -> None:
        """Delete all but the newest publications, and those that a reader has open."""
        trash = self.build / "trash"
        for publication in self.publications()[:-keep]:
            shutil.rmtree(trash, ignore_errors=True)
            with suppress(OSError), _unread(publication.path / RESULTS):
                publication.path.rename(trash)
        shutil.rmtree(trash, ignore_errors=True)

    def _write(self, target: Path, content: bytes) -> None:
        draft = self.build / "draft"
        draft.write_bytes(content)
        draft.replace(target)


@contextmanager
def _unread(database: Path) -> Iterator[None]:
    """Raise OSError if a DuckDB client has the file open, and keep new ones out meanwhile."""
    if sys.platform == "win32":  # it refuses to move an open file anyway
        yield
        return
    import fcntl

    database.chmod(0o644)  # an exclusive lock takes write access
    with database.open("rb+") as file:
        database.chmod(0o444)
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
