"""How every output says what was measured, and by which test."""

import re
from datetime import date
from typing import Any

from pipelines.warehouse.database import Database
from pipelines.words import day


def measure(db: Database) -> str:
    """Return the primary metric's name, such as MAP@10."""
    return db.value("select measure from primary_metric")


def protocol(db: Database, seeds: int = 1) -> str:
    """Return one sentence that says how the figures were made, with so many seeds from its own."""
    (row,) = db.records("select * replace ((select count(*) from folds) as folds) from protocol")
    left_out, tested = db.rows(
        "select dropped, remaining from funnel where stage = 'over max_test_users'"
    )[0]
    split = _split(row).label.format_map(row)
    if row["window_days"]:
        split = f"{split} {dates(db)}".rstrip()
    users = f"a random {tested:,} of {left_out + tested:,}" if left_out else f"{tested:,}"
    seed = row["seed"]
    seeded = f"seed: {seed}" if seeds == 1 else f"means of seeds {seed} to {seed + seeds - 1}"
    details = f"catalogue: {row['catalogue']}; exclude: {row['exclusion']}; {seeded}"
    return _with_singulars(f"{split}, {users} test users ({details}).")


def task(db: Database) -> str:
    """Return what the recommenders were asked to do, in plain words."""
    (row,) = db.records("from protocol")
    return _with_singulars(_split(row).task.format_map(row))


def scope(db: Database) -> str:
    return _split(db.records("from protocol")[0]).scope


def is_generated(note: str | None) -> bool:
    return (note or "").startswith("Generated")


def dates(db: Database) -> str:
    """Return the days that were tested on, or else those of the data, if it has any."""
    if "starts" not in db.columns("folds"):  # results of version 1
        return ""
    first, last = db.rows("select min(starts), max(ends) - interval 1 microsecond from folds")[0]
    if first:
        return _span(first, last)
    first, last = db.rows("select min(time), max(time) from events")[0]
    return f"in data {_span(first, last)}" if first else ""


def _span(first: date, last: date) -> str:
    return f"from {day(first).removesuffix(f' {last.year}')} to {day(last)}"


def _split(row: dict[str, Any]) -> Any:
    from pipelines.study.protocol import SPLITS  # slow to import

    return SPLITS[row["split"]]


def _with_singulars(text: str) -> str:
    return re.sub(r"(?<![\d,])1 (window|fold|day|item|test user)s\b", r"1 \1", text)
