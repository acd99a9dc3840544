"""What a step learns only as it runs about what decided its rows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from pipelines.warehouse.inputs import Inputs
from pipelines.warehouse.libraries import Versions, are_installed


class Notes(BaseModel):
    files: dict[Path, str] = {}
    """The SHA-256 of each file that it read beyond its inputs."""
    libraries: Versions = {}
    """Those that the user's own Python files import."""
    repeatable: bool = True

    @classmethod
    def merged(cls, several: Sequence[Self]) -> Self:
        return cls(
            files={path: sha256 for notes in several for path, sha256 in notes.files.items()},
            libraries=dict(sorted(pair for notes in several for pair in notes.libraries.items())),
            repeatable=all(notes.repeatable for notes in several),
        )

    def still_hold(self, inputs: Inputs) -> bool:
        return are_installed(self.libraries) and all(
            path.is_file() and inputs[path].sha256 == sha256 for path, sha256 in self.files.items()
        )
