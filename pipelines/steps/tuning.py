"""Tunes a recommender on the validation fold, which holds no test pair."""

import json
from typing import Any

from pipelines.recommenders.base import Recommender
from pipelines.recommenders.job import Job
from pipelines.steps.scoring import can_learn, user_values
from pipelines.steps.sql import GLOSSARY
from pipelines.study.lineup import Member
from pipelines.warehouse.build import Build
from pipelines.warehouse.tables import Column
from recsys.tuning import at_edge, best, search

TRIAL_COLUMNS = {
    "recommender": Column("varchar", GLOSSARY["recommender"]),
    "trial": Column("integer", "The trial's place in the search, from 1."),
    "settings": Column("varchar", "The settings tried, as JSON."),
    "value": Column("double", "The primary metric on the validation fold."),
    "best": Column("boolean", "Whether this trial won."),
    "at_edge": Column("varchar[]", "The settings that are at an end of their range."),
    "entry": Column("varchar", "The trial as a line for the study file's [recommenders]."),
}


def tune(job: Job, member: Member) -> list[dict[str, Any]]:
    """Return the trials; none, with too few users to tune on."""
    if not can_learn(job.build):
        return []
    entry, defaults = member.entry, member.recommender.defaults()

    def measure(settings: dict[str, Any]) -> float:
        rankings = member.recommender.changed(settings).rankings(job)
        return float(user_values(job.build, "validation", job.tasks, rankings).mean())

    start = {
        name: defaults[name] if defaults.get(name) in values else values[len(values) // 2]
        for name, values in entry.space.items()
    }
    trials = search(start, entry.space, measure)
    return [
        {
            "recommender": member.name,
            "trial": number,
            "settings": json.dumps(trial.settings),
            "value": trial.value,
            "best": trial is best(trials),
            "at_edge": at_edge(trial.settings, entry.space),
            "entry": f"{member.name} = {entry.as_toml(trial.settings)}",
        }
        for number, trial in enumerate(trials, start=1)
    ]


def tuned(build: Build, member: Member, trials: list[str]) -> Recommender:
    """Return a recommender with the winning settings. A variant keeps its one attribute."""
    won: dict[str, Any] = {}
    for table in trials:
        for settings in build.db.values(f"select settings from {table} where best"):
            won = json.loads(settings)
    if member.variant_of:
        won.pop("attributes", None)
    return member.recommender.changed(won) if won else member.recommender
