"""Reruns each family's best recommender on shrinking samples of the users."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pipelines.steps.lists import Lineup, blamed
from pipelines.steps.matrices import read_folds, read_ranking
from pipelines.steps.models import content_for, primary_cutoff, user_values
from pipelines.steps.sql import GLOSSARY
from pipelines.steps.tuning import tuned_model
from pipelines.study.lineup import Member
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import Column, create_table
from recsys.contract import Algorithm, ContentAlgorithm, Fold
from recsys.matrices import Floats, Ints
from recsys.samples import recommend_in_samples, users_per_item

_PARTS = (1, 3, 10, 20, 50, 100, 300, 1000)  # the users are dealt into this many samples
_SMALLEST_SAMPLE = 25
_FEWEST_TESTED, _MOST_TESTED = 500, 2000
_FAMILIES = ("collaborative", "content")
_COLUMNS = {
    "share": Column("double", "The share of all users in each sample."),
    "users_per_item": Column("double", "A sample's training pairs over the items that have any."),
    "user_code": Column("integer", GLOSSARY["user_code"]),
    **{family: Column("varchar", f"The best {family} recommender.") for family in _FAMILIES},
    **{
        f"{it}_score": Column("double", f"The user's primary metric from the {it} one.")
        for it in _FAMILIES
    },
}


def curve_step(study: Study, lineup: Lineup) -> Step:
    members = [
        member
        for member in study.members
        if member.entry.family in _FAMILIES
        and isinstance(member.model, Algorithm)
        and not member.variant_of
    ]
    drawn = study.analysis.curve and {it.entry.family for it in members} == set(_FAMILIES)

    def make(build: Build) -> None:
        rows = list(_Curve(build, study, lineup).rows(members)) if drawn else []
        create_table(build.db, "curve_scores", _COLUMNS, rows)

    models = {member.name: member.model.model_dump(mode="json") for member in members}
    trials = filter(None, map(lineup.trials_table, members))
    return Step(
        name="curve_scores",
        layer="analysis",
        description="Both families on samples of the users. One row per size and test user.",
        definition=json.dumps({"curve": drawn, "models": models, **study.text.model_dump()}),
        make=make,
        deps=("leaderboard", "lists", "training", "excluded", "items", *trials) if drawn else (),
        inputs=tuple(path for member in members for path in member.inputs),
        columns={name: column.meaning for name, column in _COLUMNS.items()},
        published=False,
    )


class _Curve:
    """Every size tests the same users, so its points differ only in how much else is known."""

    def __init__(self, build: Build, study: Study, lineup: Lineup) -> None:
        self._build, self._study, self._lineup = build, study, lineup
        self._folds: dict[int, Fold] = {}
        tested: Ints = np.empty(0, int)
        for number, fold in build.load(read_folds, "test").items():
            if len(tested) < _FEWEST_TESTED:
                self._folds[number], tested = fold, np.union1d(tested, fold.users)
        self._tested = tested[:_MOST_TESTED]  # codes are in a seeded order

    def rows(self, members: list[Member]) -> Iterator[dict[str, Any]]:
        ranking = self._build.db.values("select recommender from leaderboard order by place")
        worst_first = sorted(members, key=lambda member: -ranking.index(member.name))
        best = {member.entry.family: member for member in worst_first}
        whole = {family: self._stored(member) for family, member in best.items()}
        train = next(iter(self._folds.values())).train
        for parts in (it for it in _PARTS if it == 1 or train.shape[0] / it >= _SMALLEST_SAMPLE):
            point: dict[str, Any] = {
                "share": 1 / parts,
                "users_per_item": users_per_item(train, parts),
            }
            point |= {family: member.name for family, member in best.items()}
            # Built-in content recommenders read no other user's history.
            scores = {
                f"{family}_score": whole[family]
                if parts == 1 or isinstance(member.model, ContentAlgorithm)
                else self._sampled(member, parts)
                for family, member in best.items()
            }
            for index, user in enumerate(self._tested.tolist()):
                yield point | {"user_code": user} | {name: it[index] for name, it in scores.items()}

    def _stored(self, member: Member) -> Floats:
        table = self._lineup.lists_table(member.name, "test")
        found = {n: read_ranking(self._build, table, n, fold) for n, fold in self._folds.items()}
        return user_values(self._build, "test", self._folds, found)[1][: len(self._tested)]

    def _sampled(self, member: Member, parts: int) -> Floats:
        build, folds, found = self._build, {}, {}
        model = tuned_model(build, member, self._lineup.trials_table(member))
        content, k = content_for(build, self._study, member), primary_cutoff(build)
        for number, fold in self._folds.items():
            users = fold.users[fold.users <= self._tested[-1]]
            folds[number] = replace(fold, users=users[np.argsort(users % parts, kind="stable")])
            with blamed(member.name):
                found[number] = recommend_in_samples(model, folds[number], content, k, parts)
        return user_values(build, "test", folds, found)[1][: len(self._tested)]
