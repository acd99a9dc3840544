"""Reruns each family's best recommender on shrinking samples of the users."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pipelines.folds.rankings import read_ranking
from pipelines.folds.scoring import primary_cutoff, user_values
from pipelines.folds.tasks import Task, task_deps
from pipelines.steps.lists import ListSteps, blamed
from pipelines.steps.sql import GLOSSARY
from pipelines.study.lineup import Member
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import Column, create_table
from recsys.matrices import Floats, Ints
from recsys.samples import users_per_item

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
        f"{family}_score": Column("double", f"The user's primary metric from the {family} one.")
        for family in _FAMILIES
    },
}


def curve_step(study: Study, lists: ListSteps) -> Step:
    members = [
        member
        for member in study.members
        if member.family in _FAMILIES and member.recommender.can_refit and not member.variant_of
    ]
    if not (study.analysis.curve and {member.family for member in members} == set(_FAMILIES)):
        members = []

    def make(build: Build) -> None:
        rows = list(_Curve(build, lists).rows(members)) if members else []
        create_table(build.db, "curve_scores", _COLUMNS, rows)

    deps = ["leaderboard", "lists", "items", "sample.list_metrics", *task_deps("test")]
    deps += (table for member in members for table in lists.trials_tables(member))
    models = {member.name: member.recommender.settings() for member in members}
    return Step(
        name="curve_scores",
        layer="analysis",
        description="Both families on samples of the users. One row per size and test user.",
        definition=json.dumps({"models": models, **study.text.model_dump()}),
        make=make,
        deps=tuple(deps) if members else (),
        inputs=tuple(path for member in members for path in member.recommender.inputs()),
        columns={name: column.meaning for name, column in _COLUMNS.items()},
        published=False,
        uses=tuple(name for member in members for name in member.recommender.modules()),
    )


class _Curve:
    """Every size tests the same users, so its points differ only in how much else is known."""

    def __init__(self, build: Build, lists: ListSteps) -> None:
        self._build, self._lists = build, lists
        self._job = lists.job(build, "(curve)", "test", primary_cutoff(build))
        self._tasks: list[Task] = []
        tested: Ints = np.empty(0, int)
        for task in self._job.tasks:
            if task.purpose == "test" and len(tested) < _FEWEST_TESTED:
                self._tasks.append(task)
                tested = np.union1d(tested, task.codes.users[task.fold.users])
        self._tested = tested[:_MOST_TESTED]  # codes are in a seeded order

    def rows(self, members: list[Member]) -> Iterator[dict[str, Any]]:
        ranking = self._build.db.values("select recommender from leaderboard order by place")
        worst_first = sorted(members, key=lambda member: -ranking.index(member.name))
        best = {member.family: member for member in worst_first}
        whole = {family: self._stored(member) for family, member in best.items()}
        train = self._tasks[0].fold.train
        for parts in _PARTS:
            if parts != 1 and train.shape[0] / parts < _SMALLEST_SAMPLE:
                continue
            point: dict[str, Any] = {
                "share": 1 / parts,
                "users_per_item": users_per_item(train, parts),
            }
            scores = {}
            for family, member in best.items():
                point[family] = member.name
                sampled = self._sampled(member, parts) if parts > 1 else None
                scores[f"{family}_score"] = whole[family] if sampled is None else sampled
            for index, user in enumerate(self._tested.tolist()):
                own = {name: values[index] for name, values in scores.items()}
                yield point | {"user_code": user} | own

    def _stored(self, member: Member) -> Floats:
        table = self._lists.lists_table(member.name, "test")
        found = [read_ranking(self._build, table, task, self._job.depth) for task in self._tasks]
        return user_values(self._build, "sample", self._tasks, found)[: len(self._tested)]

    def _sampled(self, member: Member, parts: int) -> Floats | None:
        recommender, tasks, found = self._lists.tuned(self._build, member.name), [], []
        for task in self._tasks:
            users = task.fold.users[task.codes.users[task.fold.users] <= self._tested[-1]]
            by_sample = users[np.argsort(users % parts, kind="stable")]
            tasks.append(replace(task, fold=replace(task.fold, users=by_sample)))
            with blamed(member.name):
                ranking = recommender.in_samples(self._job, tasks[-1], parts)
            if ranking is None:
                return None
            found.append(ranking)
        return user_values(self._build, "sample", tasks, found)[: len(self._tested)]
