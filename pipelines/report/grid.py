"""A table's cells, ready to be set in HTML, LaTeX or plain text."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from pipelines.report.labels import column_texts, measure
from pipelines.warehouse.database import Database

_NUMBERS = re.compile(r"([-+\d,.%]| to )*")
_MARKED = "marked"  # a query's column of this name puts a significance mark on the one before it


@dataclass(frozen=True)
class Cell:
    value: Any
    text: str
    best: bool = False
    marked: bool = False


@dataclass(frozen=True)
class Grid:
    title: str
    caption: str
    header: list[str]
    rows: list[list[Cell]]

    @property
    def numeric(self) -> list[bool]:
        columns = zip(*self.rows, strict=True)
        return [all(_NUMBERS.fullmatch(cell.text) for cell in column) for column in columns]


@dataclass(frozen=True)
class Table:
    """In its texts, {measure} stands for the primary metric and {k} for its cutoff."""

    title: str
    caption: str
    query: str
    best: Collection[str] = ()
    """The columns whose highest value is set in bold."""
    spread: bool = False
    """Whether the last two columns are a heading and a value, to be spread into columns."""

    def grid(self, db: Database) -> Grid:
        names = {"{measure}": measure(db), "{k}": str(db.value("select k from primary_metric"))}

        def filled(text: str) -> str:
            for name, value in names.items():
                text = text.replace(name, value)
            return text

        result = db.query(self.query)
        header, rows, best = list(result.columns), result.fetchall(), set(self.best)
        if self.spread:
            fixed = len(header) - 2
            header, rows = _spread(header, rows)
            best = set(header[fixed:])
        columns = [[row[index] for row in rows] for index in range(len(header))]
        cells = [
            _cells(values, name in best, columns[index + 1] if after == _MARKED else None)
            for index, (name, after, values) in enumerate(
                zip(header, [*header[1:], None], columns, strict=True)
            )
            if name != _MARKED
        ]
        shown = [filled(name) for name in header if name != _MARKED]
        return Grid(
            filled(self.title),
            filled(self.caption),
            shown,
            list(map(list, zip(*cells, strict=True))),
        )


def _spread(header: list[str], rows: list[Any]) -> tuple[list[str], list[Any]]:
    headings = list(dict.fromkeys(row[-2] for row in rows))
    values: dict[Any, dict[str, Any]] = {}
    for *key, heading, value in rows:
        values.setdefault(tuple(key), {})[heading] = value
    wide = [(*key, *map(own.get, headings)) for key, own in values.items()]
    return [*header[:-2], *headings], wide


def _cells(values: Sequence[Any], has_best: bool, marks: Sequence[bool] | None) -> list[Cell]:
    texts = column_texts(values)
    ranked = sorted((it, text) for it, text in zip(values, texts, strict=True) if has_best and it)
    # Values that print alike are equally best, and a best that most share is not worth showing.
    top = ranked[-1][1] if ranked and texts.count(ranked[-1][1]) <= len(texts) / 2 else None
    return [
        Cell(value, text, text == top, bool(marks and marks[index]))
        for index, (value, text) in enumerate(zip(values, texts, strict=True))
    ]
