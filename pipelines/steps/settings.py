"""The study's settings as tables, so that no SQL has to be generated from them."""

import json
from typing import Any

from pipelines.steps.sql import GLOSSARY
from pipelines.study.protocol import METRICS
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import Column, create_table


def settings_steps(study: Study) -> list[Step]:
    protocol = study.protocol
    metric, k = protocol.primary_metric
    return [
        _table(
            "protocol",
            "How the recommenders are tested, from the study file. One row.",
            [
                dict.fromkeys(["hidden", "folds", "window_days", "dates"])
                | protocol.model_dump(
                    mode="json", exclude={"cutoffs", "exclude", "primary", "test"}
                )
                | {"exclusion": protocol.exclude, "min_rating": study.interactions.min_rating}
            ],
            split=Column("varchar", "How pairs are hidden."),
            hidden=Column("bigint", "Under given, the items hidden from each test user."),
            window_days=Column("integer", "Under time, the length of each test window."),
            dates=Column("date[]", "Under time, the windows' first days, if the study gives them."),
            max_test_users=Column("bigint", "The most users to test on; null for all."),
            min_train=Column("bigint", "The fewest items that a test user keeps for training."),
            folds=Column("integer", "The folds asked for."),
            catalogue=Column(
                "varchar", "all: the items file too; interacted: items with a positive."
            ),
            exclusion=Column("varchar", "The exclude setting: what is kept off a user's list."),
            seed=Column("bigint", "The salt of the hashes that decide folds and ties."),
            min_rating=Column(
                "double", "The lowest positive rating; null if every row is positive."
            ),
        ),
        _table(
            "primary_metric",
            "The measure that tuning and the verdict go by. One row.",
            [{"metric": metric, "k": k, "measure": f"{METRICS[metric]}@{k}"}],
            **_shared(metric="varchar", k="integer"),
            measure=Column("varchar", "Its name in the report, such as MAP@10."),
        ),
        _table(
            "cutoffs",
            "The list lengths at which everything is measured. One row per cutoff.",
            [{"k": k} for k in protocol.cutoffs],
            **_shared(k="integer"),
        ),
        _table(
            "lineup",
            "The recommenders, with those that only the analyses use. One row per recommender.",
            [
                {
                    "recommender": member.name,
                    "position": position,
                    "asked": position <= len(study.members),
                    "algorithm": member.entry.algorithm,
                    "family": member.entry.family,
                    "tuned": bool(member.entry.space) and not member.variant_of,
                    "learnt": member.is_learnt,
                    "members": member.combines or None,
                    "attributes": member.attributes,
                    "variant_of": member.variant_of,
                    "entry": f"{member.name} = {member.entry.as_toml({})}",
                    "settings": member.model.model_dump_json(),
                }
                for position, member in enumerate(study.lineup, start=1)
            ],
            **_shared(
                recommender="varchar",
                asked="boolean",
                position="integer",
                algorithm="varchar",
                family="varchar",
                tuned="boolean",
                learnt="boolean",
                members="varchar[]",
                attributes="varchar[]",
                variant_of="varchar",
                settings="varchar",
                entry="varchar",
            ),
        ),
    ]


def _table(name: str, description: str, rows: list[dict[str, Any]], **columns: Column) -> Step:
    def make(build: Build) -> None:
        create_table(build.db, name, columns, rows)

    meanings = {column: spec.meaning for column, spec in columns.items()}
    return Step(name, "settings", description, json.dumps(rows, indent=2), make, columns=meanings)


def _shared(**types: str) -> dict[str, Column]:
    return {name: Column(kind, GLOSSARY[name]) for name, kind in types.items()}
