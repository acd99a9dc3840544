"""What each publication served in an experiment, and what it saw. Neither can be made again.

A publication holds its own two files, so they exist if and only if its lists were published.
They are copied to the study's folder served/ before any publication is pruned.
"""

import os
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from pipelines.disk import whole_or_nothing
from pipelines.live.assignment import Sides
from pipelines.live.crediting import Figures
from pipelines.warehouse.fingerprint import file_hash
from pipelines.warehouse.folder import SERVED, StudyFolder

LOOK, LISTS = "look.json", "served.parquet"


class Look(BaseModel):
    """One publication of an experiment. Its figures are about the lists of the earlier ones."""

    number: int
    """Counts the looks of all the study's experiments, from 1."""
    first: int
    """The number of this experiment's first look."""
    experiment: int
    started_at: datetime
    publication: int
    published_at: datetime
    sides: Sides
    measure: str
    counting: str
    """A digest of the settings that decide which events count, and for how much."""
    figures: Figures
    lists_sha256: str


class Ledger:
    def __init__(self, folder: StudyFolder) -> None:
        self._folder, self.path = folder, folder.path / SERVED

    def catch_up(self) -> None:
        """Copy in what the publications hold and this lacks, as after a kill or a deletion."""
        for publication in self._folder.publications():
            if look := _read(publication.path / LOOK):
                lists, kept = publication.path / LISTS, self._file(look, ".json")
                if not self.has_lists(look) and _has_hash(lists, look.lists_sha256):
                    _copy(lists, self.lists(look))
                if _read(kept) is None:
                    _copy(publication.path / LOOK, kept)

    def looks(self) -> list[Look]:
        """Return those that can be read, oldest first."""
        found = filter(None, map(_read, self.path.glob("*.json")))
        return sorted(found, key=lambda look: look.number)

    def next_number(self) -> int:
        """A damaged look's number is not used again, so that its files are never written over."""
        stems = (file.stem for file in self.path.glob("*"))
        return max((int(stem) for stem in stems if stem.isdecimal()), default=0) + 1

    def lists(self, look: Look) -> Path:
        return self._file(look, ".parquet")

    def has_lists(self, look: Look) -> bool:
        return _has_hash(self.lists(look), look.lists_sha256)

    def _file(self, look: Look, suffix: str) -> Path:
        return self.path / f"{look.number:06}{suffix}"


def _read(file: Path) -> Look | None:
    with suppress(FileNotFoundError, ValidationError):
        return Look.model_validate_json(file.read_bytes())
    return None


def _has_hash(file: Path, sha256: str) -> bool:
    return file.is_file() and file_hash(file) == sha256


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    with whole_or_nothing(target) as draft:
        shutil.copyfile(source, draft)
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
