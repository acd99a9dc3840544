"""A study file in the making: its tables, and what became of each column of the user's files."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import tomlkit
from tomlkit.items import Comment, Item

from recsys.settings import quoted

_WIDTH = 98
LEFT_OUT, QUESTION = "left out", "QUESTION"


class Fate(NamedTuple):
    """What became of a column."""

    use: str
    """The key that reads it, or else LEFT_OUT or QUESTION."""
    why: str = ""
    query: str | None = None
    """One that would settle a question."""


@dataclass
class Section:
    name: str
    keys: dict[str, Any] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    fates: dict[str, list[Fate]] = field(default_factory=dict)
    """By column. One may have several, as a quantity that serves both `where` and `value` does."""

    def set(self, key: str, value: object, reason: str = "") -> None:
        self.keys[key], self.reasons[key] = value, reason

    def note(self, text: str) -> None:
        self.notes.append(text)

    def record(self, column: str, use: str, why: str = "", query: str | None = None) -> None:
        self.fates.setdefault(column, []).append(Fate(use, why, query))

    def ask(self, column: str, question: str, query: str | None = None) -> None:
        """Put a question in the study file, which can still be run as it stands."""
        self.record(column, QUESTION, question, query)

    @property
    def asked_about(self) -> list[str]:
        fates = self.fates.items()
        return [name for name, own in fates if any(fate.use == QUESTION for fate in own)]

    def account(self, only: str | None = None) -> list[str]:
        """Return lines that say what became of each column. Those that fared alike share one."""
        columns: dict[Fate, list[str]] = {}
        for name, fates in self.fates.items():
            for fate in fates:
                if only in (None, fate.use):
                    columns.setdefault(fate, []).append(name)
        lines = []
        for fate in sorted(columns, key=lambda fate: (fate.use == QUESTION, fate.use == LEFT_OUT)):
            text = ": ".join(filter(None, [quoted(columns[fate]), fate.why]))
            lines += _wrapped(text, f"  {fate.use:<12}")
            if fate.query:  # on one line, to be copied
                key = "query" if "query" in self.keys else "path"
                lines.append(f"{'':<14}In place of {key}, write:")
                lines.append(_printable(f"{'':<14}query = {_item(fate.query).as_string()}"))
        return lines


def render(name: str, sections: Sequence[Section]) -> str:
    document = tomlkit.document().add("name", name)
    for section in sections:
        table = tomlkit.table()
        for key, value in section.keys.items():
            for comment in _comments(section.reasons.get(key, "")):
                table.add(comment)
            table.add(key, _item(value))
        for comment in _comments(*section.notes):
            table.add(comment)
        if section.fates:
            for line in ["What became of each column:", *section.account()]:
                table.add(tomlkit.comment(line))
        document.add(section.name, table)
    if asked := [name for section in sections for name in section.asked_about]:
        document.add(tomlkit.nl())
        for comment in _comments(f"Before you run this, read the {QUESTION} on {quoted(asked)}."):
            document.add(comment)
    return document.as_string()


def _item(value: Any) -> Item:
    """A recommender takes one line, and SQL is easier to read without backslashes."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        return table
    is_sql = isinstance(value, str) and '"' in value and value.isprintable()
    if is_sql and "'''" not in value and not value.endswith("'"):
        return tomlkit.string(value, literal=True, multiline="'" in value)
    item: Item = tomlkit.item(value)
    return item


def _comments(*texts: str) -> list[Comment]:
    return [tomlkit.comment(line) for text in texts for line in _wrapped(text)]


def _printable(text: str) -> str:
    """The text may quote the user's file, so nothing in it may end a comment's line."""
    return "".join(character if character.isprintable() else " " for character in text)


def _wrapped(text: str, label: str = "") -> list[str]:
    return textwrap.wrap(
        _printable(text),
        _WIDTH,
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_on_hyphens=False,
    )
