"""The words and number formats that every output shares."""

import re
from collections.abc import Sequence

from pipelines.warehouse.database import Database


def measure(db: Database) -> str:
    """Return the primary metric's name, such as MAP@10."""
    return db.value("select measure from primary_metric")


def protocol(db: Database) -> str:
    """Return one sentence that says how the figures were made."""
    from pipelines.study.protocol import SPLITS

    row = db.records(
        "select * replace ((select count(*) from folds) as folds), "
        "dropped + remaining as eligible from protocol, funnel where stage = 'over max_test_users'"
    )[0]
    tested = "a random {remaining:,} of {eligible:,}" if row["dropped"] else "{remaining:,}"
    details = "(catalogue: {catalogue}; exclude: {exclusion}; seed: {seed})"
    sentence = f"{SPLITS[row['split']].label}, {tested} test users {details}.".format_map(row)
    return re.sub(r"\b1 (window|fold|day)s\b", r"1 \1", sentence)


def column_texts(values: Sequence[object]) -> list[str]:
    """Format a column, with as many decimals as its largest number leaves room for."""
    largest = max((abs(it) for it in values if isinstance(it, float)), default=0)
    decimals = 4 if largest <= 1.000001 else 2 if largest < 100 else 1

    def text(value: object) -> str:
        if isinstance(value, float):
            return f"{value:,.{decimals}f}"
        return f"{value:,}" if type(value) is int else "" if value is None else str(value)

    return list(map(text, values))
