"""How long an experiment would take, from a replay of the data's own last weeks."""

from collections.abc import Iterator
from math import ceil, sqrt
from typing import Any

from pipelines.study.serving import Design
from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import Column, create_table
from recsys.anytime import growth_needed, smallest_gain

_GAINS = (0.02, 0.05, 0.1, 0.2, 0.5)
_USUAL_WEEKS = 4
_COLUMNS = {
    "design": Column("varchar", "split or interleave."),
    "measure": Column("varchar", "What gains: all of a user's value or events, or listed items."),
    "gain": Column("double", "How much more of it one side gets than the other; 0.1 is 10%."),
    "weeks": Column("integer", "The weeks that it takes with today's users; null if too many."),
    "users": Column("bigint", "The users, idle ones included, that it takes in over_weeks."),
    "over_weeks": Column("integer", "Four weeks, or as many as the data covers."),
    "users_now": Column("bigint", "The users that the data has."),
    "most_weeks": Column("integer", "The longest experiment that was replayed: at most 26 weeks."),
    "least_gain": Column("double", "The smallest gain that today's users would show by then."),
    "list_share": Column("double", "The share of events that the choice's lists held in the test."),
}


def sizing_step() -> Step:
    def make(build: Build) -> None:
        traffic, share = build.db.records("from traffic"), build.db.value("from list_share")
        outcome = "value" if build.db.value("from measure") else "events"
        designs: dict[Design, str] = {"split": outcome, "interleave": "listed items"}
        rows = [
            {"design": design, "measure": measure, "list_share": share} | size
            for design, measure in designs.items()
            for size in sizes(design, traffic, share)
        ]
        create_table(build.db, "experiment_sizes", _COLUMNS, rows)

    return Step(
        name="experiment_sizes",
        layer="analysis",
        description="What a live experiment needs, to find a gain four times in five. One row per "
        "design and gain; none without a week of dated events from returning users.",
        definition="{}",
        make=make,
        deps=("traffic", "list_share", "measure"),
        columns={name: column.meaning for name, column in _COLUMNS.items()},
    )


def sizes(design: Design, traffic: list[dict[str, Any]], share: float) -> Iterator[dict[str, Any]]:
    """`share` is that of the events which are on a list."""
    noise = {row["weeks"]: found for row in traffic if (found := _noise(design, row, share))}
    if not noise:
        return
    found_by = {weeks: smallest_gain(*noise[weeks]) for weeks in noise}
    usual = min(noise, key=lambda weeks: abs(weeks - _USUAL_WEEKS))
    users = traffic[0]["users"]
    for gain in _GAINS:
        gap = _gap(gain)
        yield {
            "gain": gain,
            "weeks": min((weeks for weeks in found_by if found_by[weeks] <= gap), default=None),
            "users": ceil(users * growth_needed(gap, *noise[usual])),
            "over_weeks": usual,
            "users_now": users,
            "most_weeks": traffic[-1]["weeks"],
            "least_gain": _gain(min(found_by.values())),
        }


def _noise(design: Design, row: dict[str, Any], share: float) -> tuple[float, float] | None:
    """Return the standard error of the sides' gap over their mean, and the visits that count."""
    if design == "split":
        if not (row["mean"] > 0 and row["spread"]):
            return None
        return 2 * row["spread"] / (row["mean"] * sqrt(row["users"])), row["visits"]
    taken = row["events"] * share  # each is for one side or the other, as if by a coin
    return (2 / sqrt(taken), min(taken, row["visits"])) if taken else None


def _gap(gain: float) -> float:
    """Return (a - b) / mean(a, b), where a is b with a gain. The spread grows with the mean."""
    return gain / (1 + gain / 2)


def _gain(gap: float) -> float | None:
    return gap / (1 - gap / 2) if gap < 2 else None
