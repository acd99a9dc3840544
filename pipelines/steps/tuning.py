"""Tunes a recommender on the validation fold, which holds no test pair."""

import json
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from pipelines.folds.events import has_order
from pipelines.folds.scoring import user_values, validation_users
from pipelines.recommenders.base import Recommender
from pipelines.recommenders.job import Job
from pipelines.steps.sql import GLOSSARY
from pipelines.study.lineup import Member
from pipelines.warehouse.build import Build
from pipelines.warehouse.tables import Column
from recsys.tuning import at_edge, best, search

_USERS = 5000  # more would slow the search without changing its choice much
TRIAL_COLUMNS = {
    "recommender": Column("varchar", GLOSSARY["recommender"]),
    "trial": Column("integer", "The trial's place in the search, from 1."),
    "settings": Column("varchar", "The settings tried, as JSON."),
    "value": Column("double", "The primary metric on the validation fold."),
    "best": Column("boolean", "Whether this trial won."),
    "at_edge": Column("varchar[]", "The settings that are at an end of their range."),
    "entry": Column("varchar", "The trial as a line for the study file's [recommenders]."),
}


def tune(job: Job, member: Member, budget: int, hides_latest: bool) -> list[dict[str, Any]]:
    """Return the trials; none, with too few users to tune on or nothing to try."""
    build, entry = job.build, member.entry
    space = dict(entry.space)
    defaults = member.recommender.defaults()
    # Recency can help only where what is hidden comes later than the rest.
    if (
        entry.tune is True
        and not (hides_latest and has_order(build))
        and not defaults.get("recency")
    ):
        space.pop("recency", None)
    if not space or validation_users(build) < build.db.value("from main.evidence"):
        return []
    (task,) = job.tasks
    sample = replace(task.fold, users=task.fold.users[:_USERS])  # they are in a seeded order
    job = replace(job, only=[replace(task, fold=sample)])
    values: list[float] = []

    def measure(settings: dict[str, Any]) -> float:
        rankings = member.recommender.changed(settings).for_trials().rankings(job)
        value = float(user_values(build, "validation", job.tasks, rankings)[:_USERS].mean())
        if value > max(values, default=-np.inf):
            job.fits.keep_latest()
        values.append(value)
        return value

    start = {
        name: defaults[name] if defaults.get(name) in tried else tried[len(tried) // 2]
        for name, tried in space.items()
    }
    is_cold = task.fold.training().is_cold

    def idle(settings: dict[str, Any]) -> Collection[str]:
        return member.recommender.changed(settings).idle_settings(is_cold=is_cold)

    trials = search(start, space, measure, budget, idle)
    return [
        {
            "recommender": member.name,
            "trial": number,
            "settings": json.dumps(trial.settings),
            "value": trial.value,
            "best": trial is best(trials),
            "at_edge": at_edge(trial.settings, space),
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
