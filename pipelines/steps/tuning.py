"""Tunes a recommender on the validation fold, which holds no test pair."""

import json
from typing import Any

from pipelines.steps.matrices import read_folds
from pipelines.steps.models import can_learn, primary_cutoff, rankings, user_values
from pipelines.steps.sql import GLOSSARY
from pipelines.study.entry import changed
from pipelines.study.lineup import Member
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.tables import Column
from recsys.contract import Algorithm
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


def tune(build: Build, study: Study, member: Member) -> list[dict[str, Any]]:
    """Return the trials; none, with too few users to tune on."""
    if not can_learn(build):
        return []
    folds, entry = build.load(read_folds, "validation"), member.entry

    def measure(settings: dict[str, Any]) -> float:
        model = changed(member.model, settings)
        found = rankings(build, study, member, model, "validation", primary_cutoff(build))
        return float(user_values(build, "validation", folds, found)[1].mean())

    trials = search(entry.start(), entry.space, measure)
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


def tuned_model(build: Build, member: Member, trials: str | None) -> Algorithm:
    won = build.db.values(f"select settings from {trials} where best") if trials else []
    return changed(member.model, json.loads(won[0]) if won else {})
