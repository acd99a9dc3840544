"""Writes exported files, each whole or not at all, and never over a study's own."""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pipelines.disk import whole_or_nothing
from pipelines.warehouse.database import Database
from pipelines.warehouse.spreadsheet import stream_csv, write_csv
from recsys.errors import Problem

SUFFIXES = {"csv": ".csv", "parquet": ".parquet", "latex": ".tex"}


@dataclass(frozen=True)
class Output:
    path: Path | None
    """A file, a folder, or None for standard output."""
    layout: str | None
    verbatim: bool
    protected: Collection[Path]

    @property
    def format(self) -> str:
        suffix = self.path.suffix.lower() if self.path else None
        formats = {own: name for name, own in SUFFIXES.items()} | {None: "csv", "": "csv"}
        if not self.layout and suffix not in formats:
            raise Problem(f"cannot write {suffix}; use .csv, .parquet or .tex, or give --format")
        return self.layout or formats[suffix]

    def inside(self, name: str, layout: str | None = None) -> "Output":
        """Return the output for one of the several files that go in this folder."""
        if self.path is None:
            raise Problem("this export is several files; name a folder for them with -o")
        layout = layout or self.layout or "csv"
        file = self.path / (name + SUFFIXES.get(layout, f".{layout}"))
        return Output(file, layout, self.verbatim, self.protected)

    def rows(self, db: Database, query: str) -> None:
        if self.format == "latex":
            raise Problem("LaTeX is for the report's tables and small views; use csv or parquet")
        if self.path is None and self.format == "csv":
            stream_csv(db.query(query), sys.stdout.buffer, verbatim=self.verbatim)
            return
        with self._draft() as draft:
            if self.format == "parquet":
                db.query(query).write_parquet(str(draft))
            else:
                write_csv(db.query(query), draft, verbatim=self.verbatim)

    def content(self, content: bytes) -> None:
        if self.path is None:
            sys.stdout.buffer.write(content)
            return
        with self._draft() as draft:
            draft.write_bytes(content)

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        if self.path is None:
            raise Problem("name a file for this export with -o")
        if self.path.is_dir():
            example = self.path / f"rows{SUFFIXES[self.format]}"
            raise Problem(f"{self.path} is a folder; name a file, as in -o {example}")
        if self.path.resolve() in self.protected or self.path.suffix == ".duckdb":
            raise Problem(f"{self.path} is one of the study's own files; export to another")
        if self.path.exists() and not self.path.is_file():  # such as /dev/stdout
            yield self.path
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with whole_or_nothing(self.path, rivals=True) as draft:
            yield draft
