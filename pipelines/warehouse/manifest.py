"""What a run needs to know of a publication, whose database an analyst may have locked."""

from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel, ValidationError

from pipelines.warehouse.folder import MANIFEST, Publication
from pipelines.warehouse.inputs import Input
from pipelines.warehouse.notes import Notes


class Version(NamedTuple):
    recipe: str
    """A digest of the settings, code and files behind a step."""
    rows: str


class Manifest(BaseModel):
    fingerprint: str
    """A digest of our code, the settings and the input files."""
    headline: str
    study_folder: Path = Path()
    """Where the study file was."""
    notes: Notes = Notes()
    """The further files that its steps read, and every library that they and the report used."""
    unrepeatable: dict[str, str] = {}
    """The version of each step that must be made again to know whether it has changed."""
    usable: dict[str, int] = {}
    """Each input's usable rows, by the step that reads it."""
    sizes: dict[str, int] = {}
    """In place of `usable` in release 0.1: all of each input's rows, by "step (path)"."""
    versions: dict[str, Version] = {}
    """Each step's, from which the UI can tell what has gone stale since."""
    contents: list[Input] = []
    """The publication's other files as they were written, with paths relative to it."""

    @classmethod
    def of(cls, publication: Publication) -> Self:
        return cls.model_validate_json((publication.path / MANIFEST).read_bytes())

    @classmethod
    def if_sound(cls, publication: Publication | None) -> Self | None:
        try:
            return cls.of(publication) if publication else None
        except (FileNotFoundError, ValidationError):
            return None

    def write(self, folder: Path) -> None:
        self.contents = [Input.of(Path(file.name), folder) for file in sorted(folder.iterdir())]
        (folder / MANIFEST).write_text(self.model_dump_json(), "utf-8")


def damaged_files(publication: Publication) -> list[Path]:
    """Return those that are missing or changed; the manifest alone, if that is."""
    if not (manifest := Manifest.if_sound(publication)):
        return [publication.path / MANIFEST]
    files = (file for file in manifest.contents if not file.is_intact(publication.path))
    return [publication.path / file.path for file in files]
