"""Steps that run the recommenders and write their lists back as tables."""

import json
import re
from collections.abc import Iterator
from itertools import count

import numpy as np
import polars as pl

from pipelines.steps.matrices import read_content, read_folds
from pipelines.steps.sql import GLOSSARY
from pipelines.study.lineup import Member
from pipelines.study.options import Text
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import literal
from pipelines.warehouse.step import Step
from recsys.content import Content
from recsys.errors import Problem
from recsys.harness import recommend

_FOLD_RELATIONS = ("users", "catalogue", "test_users", "training", "excluded", "candidates")


def list_steps(study: Study) -> list[Step]:
    """Return a private table for each recommender, and `lists`, their union."""
    tables: dict[str, Member] = {}
    for member in study.members:
        tables[next(name for name in _table_names(member.name) if name not in tables)] = member
    union = "\nunion all\n".join(
        f"select {literal(member.name)} as recommender, * from {table}"
        for table, member in tables.items()
    )
    lists = Step(
        name="lists",
        layer="results",
        description="Every list, in codes. One row per recommender, fold, user and rank.",
        definition=union,
        make=lambda build: build.db.run(f"create view lists as {union}"),
        kind="view",
        language="sql",
        deps=tuple(tables),
        columns=GLOSSARY,
    )
    depth = max(study.protocol.cutoffs)
    return [
        *(_recommender(table, member, depth, study.text) for table, member in tables.items()),
        lists,
    ]


def _table_names(recommender: str) -> Iterator[str]:
    """Yield names that both SQL and Dagster take unquoted."""
    plain = "lists_" + re.sub(r"[^a-z0-9]", "_", recommender.lower())
    yield plain
    yield from (f"{plain}_{number}" for number in count(2))


def _recommender(table: str, member: Member, depth: int, text: Text) -> Step:
    def make(build: Build) -> None:
        try:
            lists = pl.concat(_fold_lists(build, member, depth, text))
        except Problem as problem:
            raise Problem(f"recommender {member.name}: {problem}") from problem
        with build.db.viewing(lists) as frame:
            build.db.run(f"create table {table} as from {frame}")

    settings = {"algorithm": member.algorithm, **member.model.model_dump(), "depth": depth}
    if member.attributes:
        settings |= text.model_dump()
    return Step(
        name=table,
        layer="recommenders",
        description=f"The lists of {member.name}. {member.model.__doc__}",
        definition=json.dumps(settings, indent=2),
        make=make,
        deps=(*_FOLD_RELATIONS, "items") if member.attributes else _FOLD_RELATIONS,
        columns=GLOSSARY,
        published=False,
    )


def _fold_lists(build: Build, member: Member, depth: int, text: Text) -> Iterator[pl.DataFrame]:
    content = build.load(read_content, text) if member.attributes else Content()
    for number, fold in build.load(read_folds).items():
        ranking = recommend(member.model, fold, content, depth)
        yield pl.DataFrame(
            {
                "fold": np.full(len(ranking.columns), number, np.int32),
                "user_code": np.repeat(fold.users, ranking.lengths),
                "rank": ranking.ranks.astype(np.int32),
                "item_code": ranking.columns,
                "score": ranking.scores,
            }
        )
