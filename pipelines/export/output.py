"""Writes exported files, each whole or not at all, and never over a study's own."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from pipelines.disk import whole_or_nothing
from pipelines.export.protected import Protected
from pipelines.scratch import scratch_folder
from pipelines.warehouse.database import Database
from pipelines.warehouse.spreadsheet import stream_csv, write_csv
from recsys.errors import Problem

_FORMATS = {"": "csv", ".csv": "csv", ".parquet": "parquet", ".tex": "latex"}
_STDOUT = (Path("/dev/stdout"), Path("/dev/fd/1"))


@dataclass(frozen=True)
class Output:
    path: Path | None
    """A file, a folder, or None for standard output."""
    asked_format: str | None
    verbatim: bool
    protected: Protected
    stdout: BinaryIO

    @property
    def format(self) -> str:
        if self.asked_format:
            return self.asked_format
        suffix = self.path.suffix.lower() if self.path else ""
        if suffix not in _FORMATS:
            raise Problem(f"cannot write {suffix}; use .csv, .parquet or .tex, or give --format")
        return _FORMATS[suffix]

    def inside(self, name: str, file_format: str | None = None) -> "Output":
        """Return the output for one of the several files that go in this folder."""
        if self.path is None:
            raise Problem("this export is several files; name a folder for them with -o")
        file_format = file_format or self.asked_format or "csv"
        file = self.path / (name + _suffix(file_format))
        return replace(self, path=file, asked_format=file_format)

    def rows(self, db: Database, query: str) -> None:
        if self.format == "latex":
            raise Problem("LaTeX is for the report's tables and small views; use csv or parquet")
        if self.path is None and self.format == "csv":
            stream_csv(db.query(query), self.stdout, verbatim=self.verbatim)
            return
        with self._draft() as draft:
            if self.format == "parquet":
                db.query(query).write_parquet(str(draft))
            else:
                write_csv(db.query(query), draft, verbatim=self.verbatim)

    def content(self, content: bytes) -> None:
        if self.path is None:
            self.stdout.write(content)
            return
        with self._draft() as draft:
            draft.write_bytes(content)

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        if self.path is None:
            raise Problem("name a file for this export with -o")
        if self.path.is_dir():
            example = self.path / f"rows{_suffix(self.format)}"
            raise Problem(f"{self.path} is a folder; name a file, as in -o {example}")
        if self.path in _STDOUT:  # by now, these lead to standard error
            with scratch_folder() as folder:
                yield Path(folder, "draft")
                with Path(folder, "draft").open("rb") as written:
                    shutil.copyfileobj(written, self.stdout)
            return
        self.protected.require_free(self.path)
        if self.path.exists() and not self.path.is_file():  # such as a named pipe
            yield self.path
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with whole_or_nothing(self.path, rivals=True) as draft:
            yield draft


def _suffix(file_format: str) -> str:
    return ".tex" if file_format == "latex" else f".{file_format}"
