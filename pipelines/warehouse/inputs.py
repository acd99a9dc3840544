"""Input files, as they were when a run first looked at them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pipelines.warehouse.fingerprint import file_hash
from recsys.errors import Problem


def stamp(path: Path) -> tuple[int, int]:
    """Return a file's size and the time of its last change."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns


@dataclass(frozen=True)
class Input:
    path: Path
    stamp: tuple[int, int]
    sha256: str

    @classmethod
    def of(cls, path: Path, folder: Path = Path()) -> Self:
        return cls(path, stamp(folder / path), file_hash(folder / path))

    def is_intact(self, folder: Path) -> bool:
        """Only a file that has been touched is read."""
        file = folder / self.path
        return file.is_file() and (stamp(file) == self.stamp or file_hash(file) == self.sha256)

    def require_unchanged(self) -> None:
        """Rows must never be stored under the hash of other bytes."""
        if stamp(self.path) != self.stamp:
            raise Problem(f"{self.path} changed during the run; run again once it is complete")


class Inputs(dict[Path, Input]):
    """Hashes each file once, when it is first needed."""

    def __missing__(self, path: Path) -> Input:
        if not path.is_file():
            state = "is a folder, not a file" if path.is_dir() else "does not exist"
            raise Problem(f"{path} {state}. Paths in a study file are relative to that file")
        return self.setdefault(path, Input.of(path))
