"""Runs a study's own checks on the tables that init has loaded."""

from typing import Any

from pipelines import SQL
from pipelines.warehouse.database import Database


def findings(db: Database, check: str) -> list[dict[str, Any]]:
    """Return a row for each thing that the check finds. Its `problem` is the message."""
    return db.records((SQL / "checks" / f"{check}.sql").read_text("utf-8"))
