"""The words and number formats that every output shares."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from pipelines.warehouse.database import Database
from pipelines.words import day


def measure(db: Database) -> str:
    """Return the primary metric's name, such as MAP@10."""
    return db.value("select measure from primary_metric")


def protocol(db: Database, seeds: int = 1) -> str:
    """Return one sentence that says how the figures were made, with so many seeds from its own."""
    row = db.records(
        "select * replace ((select count(*) from folds) as folds), "
        "dropped + remaining as eligible from protocol, funnel where stage = 'over max_test_users'"
    )[0]
    tested = "a random {remaining:,} of {eligible:,}" if row["dropped"] else "{remaining:,}"
    seeded = (
        "seed: {seed}" if seeds == 1 else f"means of seeds {{seed}} to {row['seed'] + seeds - 1}"
    )
    details = f"(catalogue: {{catalogue}}; exclude: {{exclusion}}; {seeded})"
    when = f" {dates(db)}".rstrip() if row["window_days"] else ""
    return _filled(f"{_split(row).label}{when}, {tested} test users {details}.", row)


def task(db: Database) -> str:
    """Return what the recommenders were asked to do, in plain words."""
    (row,) = db.records("from protocol")
    return _filled(_split(row).task, row)


def scope(db: Database) -> str:
    return _split(db.records("from protocol")[0]).scope


def is_generated(note: str | None) -> bool:
    return (note or "").startswith("Generated")


def dates(db: Database) -> str:
    """Return the days that were tested on, or else those of the data, if it has any."""
    days = "select min(starts), max(ends) - interval 1 microsecond from folds"
    if "starts" not in db.columns("folds"):  # results of version 1
        return ""
    first, last = db.rows(days)[0]
    if first:
        return _span(first, last)
    first, last = db.rows("select min(time), max(time) from events")[0]
    return f"in data {_span(first, last)}" if first else ""


def _span(first: date, last: date) -> str:
    return f"from {day(first).removesuffix(f' {last.year}')} to {day(last)}"


def _split(row: dict[str, Any]) -> Any:
    from pipelines.study.protocol import SPLITS  # slow to import

    return SPLITS[row["split"]]


def _filled(text: str, row: dict[str, Any]) -> str:
    return re.sub(r"(?<![\d,])1 (window|fold|day|item|test user)s\b", r"1 \1", text.format_map(row))


def column_texts(values: Sequence[object]) -> list[str]:
    """Format a column, with as many decimals as its largest number leaves room for."""
    largest = max((abs(it) for it in values if isinstance(it, float)), default=0)
    decimals = 4 if largest <= 1.000001 else 2 if largest < 100 else 1

    def text(value: object) -> str:
        if isinstance(value, float):
            return f"{value:,.{decimals}f}"
        return f"{value:,}" if type(value) is int else "" if value is None else str(value)

    return list(map(text, values))
