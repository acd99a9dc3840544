"""From the lists that were served, and the events since, to an experiment's figures."""

from typing import Literal, Self

import polars as pl
from pydantic import BaseModel

from pipelines import SQL
from pipelines.study.serving import Design
from pipelines.warehouse.database import Database
from recsys.anytime import are_even, between_groups, within_users


class Figures(BaseModel):
    """One look. `pipelines/live/publishing.py` says what each figure means."""

    users: int = 0
    users_a: int = 0
    users_b: int = 0
    active_users: int = 0
    mean_a: float | None = None
    mean_b: float | None = None
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    decision: Literal["keep going", "a wins", "b wins", "uneven sides"] = "keep going"

    @classmethod
    def of(cls, design: Design, outcomes: pl.DataFrame) -> Self:
        on_a, visits = (outcomes["side"] == "a").to_numpy(), outcomes["visits"].to_numpy()
        if design == "split":
            found = between_groups(on_a, outcomes["outcome"].to_numpy(), visits.sum())
        else:
            for_a, for_b = outcomes["for_a"].to_numpy(), outcomes["for_b"].to_numpy()
            found = within_users(for_a, for_b, visits.sum())
        figures = cls(
            users=len(on_a),
            users_a=on_a.sum(),
            users_b=(~on_a).sum(),
            active_users=(visits > 0).sum(),
        )
        if found:
            figures.mean_a, figures.mean_b = found.a, found.b
            figures.difference = difference = found.a - found.b
            if found.margin is not None:
                figures.low, figures.high = difference - found.margin, difference + found.margin
                if abs(difference) > found.margin:
                    figures.decision = "a wins" if difference > 0 else "b wins"
        if not are_even(on_a):
            figures.decision = "uneven sides"
        return figures


def user_outcomes(db: Database, design: Design) -> pl.DataFrame:
    """Return a row for each user, from the relations `served`, `counted_events` and `measure`."""
    db.run(f"create or replace temp view served_since as\n{experiment_sql('served_since')}")
    return db.frame(f"from (\n{experiment_sql(f'{design}_outcomes')}\n) order by user_id")


def experiment_sql(name: str) -> str:
    return (SQL / "experiment" / f"{name}.sql").read_text("utf-8")
