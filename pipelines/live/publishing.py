"""Adds the experiments' tables to results as they are published.

It is no step of the plan, since what it reads is the record of earlier publications.
"""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pipelines.live.ledger import Ledger, Look
from pipelines.live.looking import Looking
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import Database, writable
from pipelines.warehouse.folder import RESULTS
from pipelines.warehouse.tables import Column, create_described

_COLUMNS = {
    "experiment": Column("integer", "Counts the study's experiments, from 1."),
    "a": Column("varchar", "The recommender on side A."),
    "b": Column("varchar", "The recommender on side B."),
    "design": Column("varchar", "split or interleave."),
    "started_at": Column("timestamp", "When its first lists were published, in UTC."),
    "publication": Column("integer", "The publication that took this look."),
    "published_at": Column("timestamp", "When that was, in UTC."),
    "measure": Column("varchar", "A user's outcome: value, events, or listed items taken."),
    "users": Column("bigint", "Users to whom an earlier publication gave a list."),
    "users_a": Column("bigint", "Those on side A; interleaved, those whose list A leads."),
    "users_b": Column("bigint", "The same for side B."),
    "active_users": Column("bigint", "Those with an event that counts."),
    "mean_a": Column("double", "Side A's outcome per user, over all the time so far."),
    "mean_b": Column("double", "The same for side B."),
    "difference": Column("double", "Side A's mean less side B's."),
    "low": Column("double", "The lower end of its 95% interval, which holds at every look."),
    "high": Column("double", "The upper end. Both are null until users' outcomes differ."),
    "decision": Column("varchar", "keep going, a wins, b wins, or uneven sides."),
    "winner": Column("varchar", "The winning recommender; null if there is none yet."),
}


def add_experiments(study: Study, build: Build, ledger: Ledger, staging: Path) -> None:
    """Complete the publication in `staging`, whose results are written but for these tables."""
    ledger.catch_up()
    looks = ledger.looks()
    if not (looks or study.experiment):
        return
    with writable(staging / RESULTS) as path, Database(path) as results:
        if study.experiment:
            looking = Looking(study, study.experiment, build, ledger, looks, results)
            looks = [*looks, looking.record(staging)]
            for warning in looking.warnings(looks[-1]):
                results.run("insert into warnings values ('experiment_is_sound', ?)", warning)
            _table(results, "experiment", "The running experiment now. One row.", looks[-1:])
        last = {look.experiment: look for look in looks}  # a later look replaces an earlier one
        _table(results, "experiments", "Every experiment's last look. One row each.", last.values())
        _table(results, "experiment_looks", "Every look. One row per publication.", looks)
        results.run("checkpoint")  # unlike closing, this reports a full disk


def _table(results: Database, name: str, description: str, looks: Iterable[Look]) -> None:
    create_described(results, name, description, list(map(_row, looks)), **_COLUMNS)


def _row(look: Look) -> dict[str, Any]:
    winners = {"a wins": look.sides.a, "b wins": look.sides.b}
    row = look.model_dump(mode="json") | asdict(look.sides) | look.figures.model_dump()
    row["winner"] = winners.get(look.figures.decision)
    return {name: row[name] for name in _COLUMNS}
