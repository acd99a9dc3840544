"""A study's folder under the home: where everything lives, and who may write to it.

results.duckdb       a link to the newest publication's database, where the system has links
report.html          a copy of its report
published/000042/    one publication, never changed once it has this name
served/              what experiments served, and their looks; it cannot be made again
owner.json           the study file that made them
build/               the private database; safe to delete between runs
"""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from pipelines.disk import remove_tree, taking_turns
from pipelines.study.locate import StudyFile, full_path
from recsys.errors import Problem

if sys.platform != "win32":
    import fcntl

RESULTS, REPORT, MANIFEST = "results.duckdb", "report.html", "manifest.json"
HISTORY = "history.parquet"  # beside the database, which an analyst may have locked
SERVED = "served"
_OWN = (RESULTS, REPORT, SERVED, "owner.json", "published", "build", ".lock")
_SHARED = ("_fetched", ".embeddings", ".dagster")


def home_folder(given: str | Path | None = None) -> Path:
    return full_path(given or os.environ.get("RECSYS_HOME") or "recsys-results")


def is_kept_by_home(path: Path, home: Path) -> bool:
    """Return whether a path is among the files that runs keep, for any of the home's studies."""
    if home not in path.parents:
        return False
    top, *inside = path.relative_to(home).parts
    is_study = (home / top / "published").is_dir() or (home / top / ".lock").exists()
    return top in _SHARED or (is_study and bool(inside) and inside[0] in _OWN)


@dataclass(frozen=True)
class Publication:
    path: Path

    @property
    def number(self) -> int:
        return int(self.path.name)

    @property
    def database(self) -> Path:
        """Return the path to give an analyst: the study's link if it leads here, else its own."""
        own, link = self.path / RESULTS, self.path.parents[1] / RESULTS
        return link if link.is_symlink() and link.resolve() == own.resolve() else own

    def hold(self) -> BinaryIO:
        """Keep it from being pruned, by this process too, until the returned file is closed."""
        file = (self.path / MANIFEST).open("rb")
        if sys.platform != "win32":
            fcntl.flock(file, fcntl.LOCK_SH)
        return file


class StudyFolder:
    def __init__(self, home: Path, study: StudyFile) -> None:
        self.home, self.study_file = home, study.path
        self.path = home / study.name
        self.build = self.path / "build"
        self._published = self.path / "published"
        self._owner = self.path / "owner.json"
        self._identity = _identity(study, self.path)

    def require_owner(self) -> None:
        if (owner := self._owners()) and not set(owner) & set(self._identity):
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
        found = (Publication(path) for path in self._published.glob("*") if _is_publication(path))
        return sorted(found, key=lambda publication: publication.number)

    def newest(self) -> Publication | None:
        return next(reversed(self.publications()), None)

    def last_shown(self) -> int:
        """Return the number of the publication that the link names, even if it is gone, or 0."""
        link = self.path / RESULTS
        number = link.readlink().parent.name if link.is_symlink() else ""
        return int(number) if number.isdecimal() else 0

    def next_number(self) -> int:
        return newest.number + 1 if (newest := self.newest()) else 1

    @contextmanager
    def publishing(self) -> Iterator[Path]:
        """Yield an empty folder to fill. One rename then makes it the newest publication."""
        staging = self.build / "staging"
        remove_tree(staging)
        staging.mkdir()
        try:
            yield staging
            for file in staging.iterdir():
                with file.open("rb+") as opened:
                    os.fsync(opened.fileno())
                file.chmod(0o444)
            self._published.mkdir(exist_ok=True)
            staging.rename(self._published / f"{self.next_number():06}")
        finally:
            remove_tree(staging)

    def show(self, publication: Publication) -> None:
        """Point the fixed names at a publication. Doing it again mends an interrupted try."""
        # A link, as a database renamed over a fixed name would meet an analyst's stale .wal file.
        link = self.build / "link"
        link.unlink(missing_ok=True)
        with suppress(OSError):  # without links, `recsys sql` still finds the newest publication
            link.symlink_to((publication.path / RESULTS).relative_to(self.path))
        if link.is_symlink():
            link.replace(self.path / RESULTS)
        elif (self.path / RESULTS).is_symlink():  # an earlier run's, which leads to older results
            (self.path / RESULTS).unlink()
        self._write(self.path / REPORT, (publication.path / REPORT).read_bytes())
        self._write(self._owner, json.dumps(self._identity).encode())

    def prune(self, keep: int) -> None:
        """Delete all but the newest publications, and those that a reader has open."""
        trash = self.build / "trash"
        for publication in self.publications()[:-keep]:
            remove_tree(trash)
            with suppress(OSError), _unread(publication):
                publication.path.rename(trash)
        remove_tree(trash)

    def _owners(self) -> list[str]:
        """A damaged file names no owner, and the next run writes it again."""
        try:
            owners = json.loads(self._owner.read_bytes())
        except (FileNotFoundError, ValueError):
            return []
        return list(map(str, owners)) if isinstance(owners, list) else []

    def _write(self, target: Path, content: bytes) -> None:
        if target.exists() and target.read_bytes() == content:
            return
        draft = self.build / "draft"
        draft.write_bytes(content)
        draft.replace(target)


def _identity(study: StudyFile, folder: Path) -> list[str]:
    """A study stays the owner if the home moves alone, or together with the study file."""
    if study.is_preset:
        return [f"the preset {study.path.stem}"]
    try:
        return [str(study.path), os.path.relpath(study.path, folder)]
    except ValueError:  # on Windows, no relative path leads to another drive
        return [str(study.path)]


def _is_publication(path: Path) -> bool:
    return path.name.isdecimal() and path.is_dir()


@contextmanager
def _unread(publication: Publication) -> Iterator[None]:
    """Raise OSError if it is held, or a DuckDB client has it open. Keep new ones out meanwhile."""
    manifest, database = publication.path / MANIFEST, publication.path / RESULTS
    with ExitStack() as locks:
        with suppress(FileNotFoundError):  # nobody reads what is not there
            _claim_manifest(manifest, locks)
        with suppress(FileNotFoundError):
            _claim_database(database, locks)
        yield


def _claim_manifest(manifest: Path, locks: ExitStack) -> None:
    if sys.platform == "win32":
        manifest.rename(manifest)  # which fails if the file is open
    else:
        fcntl.flock(locks.enter_context(manifest.open("rb")), fcntl.LOCK_EX | fcntl.LOCK_NB)


def _claim_database(database: Path, locks: ExitStack) -> None:
    database.chmod(0o644)  # an exclusive lock takes write access
    try:
        file = database.open("rb+")  # which on Windows fails if DuckDB has it open
    finally:
        database.chmod(0o444)
    if sys.platform == "win32":
        file.close()  # or its folder could not be moved
    else:
        fcntl.lockf(locks.enter_context(file), fcntl.LOCK_EX | fcntl.LOCK_NB)
