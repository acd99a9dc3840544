"""What a step learns only as it runs about what decided its rows."""

from pathlib import Path

from pydantic import BaseModel

from pipelines.warehouse.inputs import Inputs
from pipelines.warehouse.libraries import Versions, are_installed


class Notes(BaseModel):
    files: dict[Path, str] = {}
    """The SHA-256 of each file that it read beyond its inputs."""
    libraries: Versions = {}
    """Those that the user's own Python files import."""
    repeatable: bool = True

    def still_hold(self, inputs: Inputs) -> bool:
        return are_installed(self.libraries) and all(
            path.is_file() and inputs[path].sha256 == sha256 for path, sha256 in self.files.items()
        )
