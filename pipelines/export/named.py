"""The files, folders and globs that a study names. It reads the file's text, not its settings."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

from pipelines.sources.tables import is_database
from pipelines.study.locate import StudyFile
from pipelines.warehouse.database import Database, DatabaseError

_PATH_KEYS = ("path", "test", "validation", "links", "model")


@dataclass(frozen=True)
class Named:
    path: Path
    """A file, a folder or a glob. As for the readers, a name that exists is never a glob."""

    @cached_property
    def files(self) -> list[Path]:
        return [*self.path.rglob("*")] if self.path.is_dir() else _expanded(self.path)

    def takes_in(self, place: Path) -> bool:
        """Return whether a file written at `place` would be read."""
        if self.path.exists():
            return place.is_relative_to(self.path)
        # A glob may pass through links to folders.
        linked = (real(folder) / self.path.name for folder in _expanded(self.path.parent))
        return any(_matches(place.parts, glob.parts) for glob in (self.path, *linked))


def named_by(study: StudyFile) -> list[Named]:
    """Return what the study names, and what is named by the views of the databases among those."""
    own = list(map(Named, _paths_in(study.document, study.path.parent)))
    databases = (file for named in own for file in named.files if is_database(file))
    return [*own, *(Named(path) for file in databases for path in _behind_views(file))]


def real(path: Path) -> Path:
    """Unlike `Path.resolve`, this does not raise for a loop of links."""
    return Path(os.path.realpath(path))


def _paths_in(setting: object, folder: Path, key: str = "") -> Iterator[Path]:
    """Yield what is given as a path, and other text that names a file, as in `file.py:Class`."""
    if isinstance(setting, dict):
        for name, value in setting.items():
            yield from _paths_in(value, folder, name)
    elif isinstance(setting, list):
        for value in setting:
            yield from _paths_in(value, folder, key)
    elif isinstance(setting, str) and key in _PATH_KEYS:
        with suppress(ValueError, RuntimeError):  # it leads nowhere
            yield real(folder / Path(setting).expanduser())
    elif isinstance(setting, str):
        yield from _files_among([setting, setting.rpartition(":")[0], *_literals(setting)], folder)


def _behind_views(database: Path) -> list[Path]:
    with suppress(DatabaseError), Database(database, read_only=True) as db:
        views = " ".join(db.values("select sql from duckdb_views() where not internal"))
        folders = Path.cwd(), database.parent
        return [path for folder in folders for path in _files_among(_literals(views), folder)]
    return []


def _literals(sql: str) -> list[str]:
    return [single or double for single, double in re.findall(r"'([^']*)'|\"([^\"]*)\"", sql)]


def _files_among(texts: Sequence[str], folder: Path) -> Iterator[Path]:
    """Yield the texts that are a file's path, or a glob such as *.csv."""
    for text in texts:
        with suppress(OSError, ValueError, RuntimeError):  # it cannot be a path
            path = folder / Path(text).expanduser()
            if path.is_file() or ("*" in text and path.suffix[1:].isalnum()):
                yield real(path)


def _expanded(path: Path) -> list[Path]:
    if path.exists():
        return [path]
    folder = next(parent for parent in path.parents if parent.exists())
    with suppress(ValueError):  # not a valid glob, so it matches nothing
        return [*folder.glob(str(path.relative_to(folder)))]
    return []


def _matches(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    if not (parts and pattern):
        return not (parts or pattern)
    if pattern[0] == "**":
        return _matches(parts, pattern[1:]) or _matches(parts[1:], pattern)
    is_alike = parts[0] == pattern[0] or fnmatch(parts[0], pattern[0])
    return is_alike and _matches(parts[1:], pattern[1:])
