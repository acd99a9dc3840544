"""A study file in the making: its tables, and a comment for whatever needs a reason."""

import os
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

_WIDTH = 100


@dataclass
class Section:
    name: str
    keys: dict[str, Any] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def set(self, key: str, value: object, reason: str = "") -> None:
        self.keys[key], self.reasons[key] = value, reason

    def set_after(self, earlier: str, key: str, value: object, reason: str = "") -> None:
        """Put a key beside the one that it belongs with."""
        keys = list(self.keys.items())
        keys.insert(list(self.keys).index(earlier) + 1, (key, value))
        self.keys, self.reasons[key] = dict(keys), reason

    def note(self, text: str) -> None:
        self.notes.append(text)


def render(name: str, sections: Sequence[Section], folder: Path) -> str:
    """Return TOML, for a file in `folder`."""
    lines = [f"name = {_toml(name)}"]
    for section in sections:
        lines += ["", f"[{section.name}]"]
        for key, value in section.keys.items():
            lines += _comment(section.reasons.get(key, ""))
            lines.append(f"{key} = {_toml(_near(value, folder) if key == 'path' else value)}")
        lines += (line for note in section.notes for line in _comment(note))
    return "\n".join(lines) + "\n"


def _near(path: Path, folder: Path) -> str:
    """A path is relative, so that the two can move together, unless they lie far apart."""
    folder = folder.resolve()
    is_near = any(path.is_relative_to(it) for it in [folder, *folder.parents[:-1][:2]])
    return Path(os.path.relpath(path, folder) if is_near else path).as_posix()


def _toml(value: Any) -> str:
    if isinstance(value, str) and '"' in value and "'" not in value and value.isprintable():
        return tomlkit.string(value, literal=True).as_string()
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_toml(it)}' for key, it in value.items())} }}"
    return tomlkit.item(value).as_string()


def _comment(text: str) -> Iterator[str]:
    """A comment may quote the user's file, so nothing in it may end the line."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    for line in textwrap.wrap(printable, _WIDTH - 2, break_on_hyphens=False):
        yield f"# {line}"
