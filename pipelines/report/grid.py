"""A table's cells, ready to be set in HTML, LaTeX or plain text."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

NAME_COLUMNS = ("Recommender", "A", "B")
_NUMBERS = re.compile(r"([-+<\d,.%]| to | ± )*")


@dataclass(frozen=True)
class Cell:
    value: Any
    text: str
    best: bool = False
    marked: bool = False
    second: bool = False


@dataclass(frozen=True)
class Grid:
    title: str
    caption: str
    header: list[str]
    rows: list[list[Cell]]
    rules: Collection[int] = ()
    """The rows that have a line above them."""

    @cached_property
    def numeric(self) -> list[bool]:
        return [
            all(_NUMBERS.fullmatch(row[column].text) for row in self.rows)
            for column in range(len(self.header))
        ]

    def holds_names(self, column: int) -> bool:
        return self.header[column] in NAME_COLUMNS


def column_texts(values: Sequence[object]) -> list[str]:
    """Format a column, with as many decimals as its largest number leaves room for."""
    largest = max((abs(value) for value in values if isinstance(value, float)), default=0)
    decimals = 4 if largest <= 1.000001 else 2 if largest < 100 else 1

    def text(value: object) -> str:
        if value is None:
            return ""
        if isinstance(value, float):
            return f"{value:,.{decimals}f}"
        return f"{value:,}" if type(value) is int else str(value)  # a bool is an int too

    return list(map(text, values))
