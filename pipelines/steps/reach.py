"""How much of the data each content recommender has something to go on for."""

import json

import numpy as np

from pipelines.steps.lists import ListSteps, blamed
from pipelines.steps.sql import GLOSSARY
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import Column, create_table

_COLUMNS = {
    "recommender": Column("varchar", GLOSSARY["recommender"]),
    "terms": Column("bigint", "The distinct terms that it has; null if it does not read terms."),
    "covered": Column("double", "The share of the activities whose item it knows something of."),
}


def reach_step(study: Study, lists: ListSteps) -> Step:
    members = [
        member for member in study.members if member.family == "content" and not member.variant_of
    ]

    def make(build: Build) -> None:
        (items,) = build.db.arrays("select item_code from events where first_target")
        rows = []
        for member in members:
            with blamed(member.name):
                reach = member.recommender.reach(lists.job(build, member.name, "test", 1))
            covered = float(np.mean(reach.described[items])) if reach else 1
            rows.append(
                {"recommender": member.name, "terms": reach and reach.terms, "covered": covered}
            )
        create_table(build.db, "content_reach", _COLUMNS, rows)

    settings = {member.name: member.recommender.settings() for member in members}
    return Step(
        name="content_reach",
        layer="analysis",
        description="What the content gives each content recommender. One row per recommender.",
        definition=json.dumps(settings | {"[text]": study.text.model_dump()}, indent=2),
        make=make,
        deps=("main.items", "main.events", "main.held_out"),
        columns={name: column.meaning for name, column in _COLUMNS.items()},
        uses=tuple(name for member in members for name in member.recommender.modules()),
    )
