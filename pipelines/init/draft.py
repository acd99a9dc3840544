"""A study file in the making: its tables, and what became of each column of the user's files."""

import textwrap
from collections.abc import Iterator, Sequence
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

    def record(self, column: str, use: str, why: str = "") -> None:
        self.fates.setdefault(column, []).append(Fate(use, why))

    def ask(self, column: str, question: str) -> None:
        """Put a question in the study file, which can still be run as it stands."""
        self.record(column, QUESTION, question)

    def account(self) -> list[str]:
        """Return lines that say what became of each column. Those that fared alike share one."""
        columns: dict[Fate, list[str]] = {}
        for name, fates in self.fates.items():
            for fate in fates:
                columns.setdefault(fate, []).append(name)
        lines = []
        for fate in sorted(columns, key=lambda fate: (fate.use == QUESTION, fate.use == LEFT_OUT)):
            text = ": ".join(filter(None, [quoted(columns[fate]), fate.why]))
            lines += _wrapped(text, f"  {fate.use:<12}")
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
    if asked := list(_asked_about(sections)):
        document.add(tomlkit.nl())
        for comment in _comments(f"Before you run this, read the {QUESTION} on {quoted(asked)}."):
            document.add(comment)
    return document.as_string()


def _asked_about(sections: Sequence[Section]) -> Iterator[str]:
    for section in sections:
        for name, fates in section.fates.items():
            if any(fate.use == QUESTION for fate in fates):
                yield name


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


def _wrapped(text: str, label: str = "") -> list[str]:
    """The text may quote the user's file, so nothing in it may end a comment's line."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.wrap(
        printable,
        _WIDTH,
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_on_hyphens=False,
    )
