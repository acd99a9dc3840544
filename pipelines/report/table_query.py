"""How a table is defined by a query on the results, and how that becomes its cells."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from pipelines.report.grid import NAME_COLUMNS, Cell, Grid, column_texts
from pipelines.warehouse.database import Database
from pipelines.words import DisplayNames, environment, sentence

_MARKED = "marked"  # a query's column of this name puts a significance mark on the one before it


@dataclass(frozen=True)
class TableQuery:
    """In its title and headings, {measure} stands for the primary metric and {k} for its cutoff."""

    title: str
    caption: str
    query: str
    best: Collection[str] = ()
    """The columns whose highest value is set in bold, if there are enough users to tell."""
    spread: bool = False
    """Whether the last two columns are a heading and a value, to be spread into columns."""
    facts: str | None = None
    """With this query, the caption is a template, which may show the columns of its first row."""
    names: Collection[str] = NAME_COLUMNS
    """The columns that hold recommenders' names."""

    def grid(self, db: Database) -> Grid:
        measure, k = db.rows("select measure, k from primary_metric")[0]

        def filled(text: str) -> str:
            return text.replace("{measure}", measure).replace("{k}", str(k))

        result = db.query(self.query)
        header, rows = list(result.columns), result.fetchall()
        if self.spread:
            header, rows = _spread(header, rows)
        columns: dict[str, list[Cell]] = {}
        for index, name in enumerate(header):
            values = [row[index] for row in rows]
            if name == _MARKED:
                before = filled(header[index - 1])
                marks = zip(columns[before], values, strict=True)
                columns[before] = [replace(cell, marked=bool(mark)) for cell, mark in marks]
            else:  # a later column that turns out to be the primary metric is not shown twice
                columns.setdefault(filled(name), self._cells(db, name, values))
        cells = [list(row) for row in zip(*columns.values(), strict=True)]
        return Grid(filled(self.title), self._caption(db, bool(rows)), list(columns), cells)

    def _cells(self, db: Database, column: str, values: Sequence[Any]) -> list[Cell]:
        if column in self.names:
            named = DisplayNames(db)
            return [Cell(value, named(value)) for value in values]
        texts = column_texts(values)
        best = _best_text(values, texts) if column in self.best and _has_enough_users(db) else None
        return [Cell(value, text, text == best) for value, text in zip(values, texts, strict=True)]

    def _caption(self, db: Database, has_rows: bool) -> str:
        if self.facts is None:
            return sentence(self.caption)
        if not has_rows:  # so there are no facts
            return ""
        return sentence(_template(self.caption).render(db.records(self.facts)[0]))


@cache
def _template(text: str) -> Any:
    return environment().from_string(text)


def _has_enough_users(db: Database) -> bool:
    return db.value("select test_users >= (from evidence) from verdict")


def _spread(header: list[str], rows: list[Any]) -> tuple[list[str], list[Any]]:
    headings = list(dict.fromkeys(sentence(heading) for *_, heading, _ in rows))
    by_key: dict[tuple[Any, ...], dict[str, Any]] = {}
    for *key, heading, value in rows:
        by_key.setdefault(tuple(key), {})[sentence(heading)] = value
    wide = [(*key, *map(values.get, headings)) for key, values in by_key.items()]
    return [*header[:-2], *headings], wide


def _best_text(values: Sequence[Any], texts: Sequence[str]) -> str | None:
    """Values that print alike are equally best, and a best that most share is not worth showing."""
    scores = [value for value in values if value]
    if not scores:
        return None
    best = texts[values.index(max(scores))]
    return best if texts.count(best) <= len(texts) / 2 else None
