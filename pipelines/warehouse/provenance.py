"""The tables in which a results file says what made it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version

from pipelines.warehouse.database import Database
from pipelines.warehouse.fingerprint import digest, source_fingerprint
from pipelines.warehouse.inputs import Input
from pipelines.warehouse.libraries import PROJECT, Versions
from pipelines.warehouse.tables import Column, create_described

FORMAT_VERSION = 3
"""Raise it when a table or figure needs a relation or column that older results lack."""


@dataclass(frozen=True)
class Provenance:
    study: str
    publication: int
    note: str | None
    settings: str
    inputs: list[Input]
    libraries: Versions

    def write(self, db: Database) -> None:
        packages = {PROJECT: version(PROJECT)} | self.libraries
        about = {
            "study": self.study,
            "publication": self.publication,
            "published_at": datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S"),
            "note": self.note,
            "format_version": FORMAT_VERSION,
            "code": digest(source_fingerprint(), self.libraries),
            "settings": self.settings,
        }
        create_described(
            db,
            "about",
            "What these results are. One row.",
            [about],
            study=Column("varchar", "The study's name."),
            publication=Column("integer", "Counts the study's publications, from 1."),
            published_at=Column("timestamp", "When they were published, in UTC."),
            note=Column("varchar", "What every reader must know about the data, if anything."),
            format_version=Column("integer", "The version of this file's layout."),
            code=Column("varchar", "A digest of the code, SQL and libraries that made it."),
            settings=Column("varchar", "The whole study, defaults included, as JSON."),
        )
        create_described(
            db,
            "inputs",
            "The files that were read. One row per file.",
            [
                {"path": str(file.path), "bytes": file.stamp[0], "sha256": file.sha256}
                for file in self.inputs
            ],
            path=Column("varchar", "Where the file was."),
            bytes=Column("bigint", "Its size."),
            sha256=Column("varchar", "The SHA-256 of its bytes."),
        )
        create_described(
            db,
            "packages",
            "The packages that computed the results. One row per package.",
            [{"package": name, "version": release} for name, release in packages.items()],
            package=Column("varchar", "The package's name."),
            version=Column("varchar", "Its version."),
        )
