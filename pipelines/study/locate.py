"""Finds a study and its name. This imports little, so that `recsys sql` starts at once."""

import os
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recsys.errors import Problem

PRESETS = {path.stem: path for path in sorted((Path(__file__).parent / "presets").glob("*.toml"))}
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
_MAX_BYTES = 2**20


@dataclass(frozen=True)
class StudyFile:
    path: Path
    name: str
    document: dict[str, Any]

    @property
    def is_preset(self) -> bool:
        return self.path in PRESETS.values()


def locate(study: str | Path) -> StudyFile:
    """Read a preset, given its name, or a study file, given its path."""
    path = existing_file(study)
    if path.suffix.lower() != ".toml" or path.stat().st_size > _MAX_BYTES:
        raise Problem(f"{study} is not a study file, which is a .toml file of at most 1 MB")
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise Problem(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Problem(f"{path} is not valid TOML: {error}") from error
    return StudyFile(path, checked_name(document.get("name", path.stem), path), document)


def existing_file(study: str | Path) -> Path:
    path = _path(study)
    if not path.is_file():
        raise Problem(f"{study} is neither a study file nor a preset ({', '.join(PRESETS)})")
    return path


def checked_name(name: object, origin: str | Path) -> str:
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise Problem(
            f'{origin}: "{name}" cannot name a study; set name to at most 64 letters, digits, - '
            "and _"
        )
    return name


def named_studies(given: Iterable[str] = ()) -> list[Path]:
    """Return the files of the given studies, and of those in RECSYS_STUDIES."""
    names = [*given, *os.environ.get("RECSYS_STUDIES", "").split(os.pathsep)]
    return [_path(name) for name in names if name]


def full_path(path: str | Path) -> Path:
    try:
        return Path(path).expanduser().resolve()
    except RuntimeError as error:  # an unknown ~user, or links in a loop
        raise Problem(f"{path} leads nowhere: {error}") from error


def _path(study: str | Path) -> Path:
    return PRESETS.get(str(study)) or full_path(study)
