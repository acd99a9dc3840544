"""A table's cells, ready to be set in HTML, LaTeX or plain text."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from pipelines.report.labels import column_texts, measure
from pipelines.warehouse.database import Database
from pipelines.words import Names, environment, sentence

_NUMBERS = re.compile(r"([-+<\d,.%]| to | ± )*")
NAME_COLUMNS = ("Recommender", "A", "B")
_MARKED = "marked"  # a query's column of this name puts a significance mark on the one before it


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

    @property
    def numeric(self) -> list[bool]:
        columns = zip(*self.rows, strict=True)
        return [all(_NUMBERS.fullmatch(cell.text) for cell in column) for column in columns]


@dataclass(frozen=True)
class Table:
    """In its title and headings, {measure} stands for the primary metric and {k} for its cutoff."""

    title: str
    caption: str
    """A template, which may show `measure`, `k` and the columns of `facts`."""
    query: str
    best: Collection[str] = ()
    """The columns whose highest value is set in bold, if there are enough users to tell."""
    spread: bool = False
    """Whether the last two columns are a heading and a value, to be spread into columns."""
    facts: str = "select 1"
    names: Collection[str] = NAME_COLUMNS
    """The columns that hold recommenders' names."""

    def grid(self, db: Database) -> Grid:
        primary: dict[str, Any]
        primary = {"measure": measure(db), "k": db.value("select k from primary_metric")}

        def filled(text: str) -> str:
            return text.replace("{measure}", primary["measure"]).replace("{k}", str(primary["k"]))

        result = db.query(self.query)
        header, rows = list(result.columns), result.fetchall()
        best = self.best if self.best and _has_enough_users(db) else ()
        if self.spread:
            header, rows = _spread(header, rows)
        named, columns = Names(db), dict[str, list[Cell]]()
        for index, name in enumerate(header):
            values = [row[index] for row in rows]
            if name == _MARKED:
                before = filled(header[index - 1])
                marks = zip(columns[before], values, strict=True)
                columns[before] = [replace(cell, marked=bool(mark)) for cell, mark in marks]
            elif name in self.names:
                columns[name] = [Cell(value, named(value)) for value in values]
            else:  # a later column that turns out to be the primary metric is not shown twice
                columns.setdefault(filled(name), _cells(values, name in best))
        facts = primary | db.records(self.facts)[0] if rows else None
        return Grid(
            filled(self.title),
            sentence(_template(self.caption).render(facts)) if facts else "",
            list(columns),
            [list(row) for row in zip(*columns.values(), strict=True)],
        )


@cache
def _template(text: str) -> Any:
    return environment().from_string(text)


def _has_enough_users(db: Database) -> bool:
    return db.value("select test_users >= (from evidence) from verdict")


def _spread(header: list[str], rows: list[Any]) -> tuple[list[str], list[Any]]:
    rows = [(*key, sentence(heading), value) for *key, heading, value in rows]
    headings = list(dict.fromkeys(row[-2] for row in rows))
    values: dict[Any, dict[str, Any]] = {}
    for *key, heading, value in rows:
        values.setdefault(tuple(key), {})[heading] = value
    wide = [(*key, *map(own.get, headings)) for key, own in values.items()]
    return [*header[:-2], *headings], wide


def _cells(values: Sequence[Any], has_best: bool) -> list[Cell]:
    texts = column_texts(values)
    ranked = sorted(pair for pair in zip(values, texts, strict=True) if has_best and pair[0])
    # Values that print alike are equally best, and a best that most share is not worth showing.
    top = ranked[-1][1] if ranked and texts.count(ranked[-1][1]) <= len(texts) / 2 else None
    return [Cell(value, text, text == top) for value, text in zip(values, texts, strict=True)]
