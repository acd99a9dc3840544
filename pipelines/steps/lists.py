"""Steps that run the recommenders and write their lists back as tables."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

import numpy as np

from pipelines.folds.purposes import Purpose, Stage, qualified, relation
from pipelines.folds.scoring import LEARNING_DEPS, primary_cutoff
from pipelines.folds.tasks import lists_frame, read_fold, task_deps
from pipelines.recommenders.base import Recommender
from pipelines.recommenders.job import Job
from pipelines.steps.sql import GLOSSARY, view_step
from pipelines.steps.tuning import TRIAL_COLUMNS, tune, tuned
from pipelines.study.lineup import Member
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import literal
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import create_table
from recsys.errors import Problem

_NO_LISTS = (
    "select '' as recommender, 0 as fold, 0 as user_code, 0 as rank, 0 as item_code, "
    "0::float as score where false"
)


class ListSteps:
    """Each recommender has private tables: its lists at each stage, and its tuning's trials."""

    def __init__(self, study: Study, live_depth: int) -> None:
        self._study = study
        # Two lists together are compared with one of twice the length.
        depth = max(*study.protocol.cutoffs, 2 * study.protocol.primary_metric[1])
        self._depths = {
            "test": depth,
            "validation": study.protocol.primary_metric[1],
            "live": live_depth,
        }
        self._members = {it.name: it for it in [*study.lineup, *study.repeat_yardsticks]}
        self._tuned = [member for member in self._members.values() if member.is_tuned]
        self._slugs: dict[str, str] = {}
        for name in self._members:
            self._slugs[name] = next(it for it in _slugs(name) if it not in self._slugs.values())

    def steps(self, stage: Stage) -> list[Step]:
        trials = map(self._trials_step, self._tuned if stage == "test" else [])
        return [*trials, *(self.lists_step(name, stage) for name in self._members)]

    def job(self, build: Build, name: str, stage: Stage, depth: int) -> Job:
        return Job(build, name, stage, depth, self._study.text, self._study.compute, self)

    def lists_table(self, name: str, stage: Stage) -> str:
        return qualified(stage, f"lists_{self._slugs[name]}")

    def trials_tables(self, member: Member) -> list[str]:
        """Return the one or none. An ablation variant takes what its parent's tuning found."""
        name = member.variant_of or member.name
        return [f"main.trials_{self._slugs[name]}"] if member.entry.space else []

    def tuned(self, build: Build, name: str) -> Recommender:
        member = self._members[name]
        return tuned(build, member, self.trials_tables(member))

    def own_lists(self, members: Sequence[Member], stage: Stage, purposes: list[Purpose]) -> Step:
        selects = [
            f"select {literal(member.name)} as recommender, * exclude (purpose) "
            f"from {self.lists_table(member.name, stage)} "
            f"where purpose in {purposes} and rank <= {self._depths[stage]}"
            for member in members
        ]
        query = "\nunion all\n".join(selects or [_NO_LISTS])
        return view_step("own_lists", "results", "The lists as they were made, in codes.", query)

    def all_trials(self) -> Step:
        nulls = ", ".join(f"null::{it.type} as {name}" for name, it in TRIAL_COLUMNS.items())
        tables = [table for member in self._tuned for table in self.trials_tables(member)]
        query = "\nunion all\n".join(
            [f"select {nulls} where false", *(f"from {it}" for it in tables)]
        )
        description = "What tuning tried. One row per recommender and trial."
        meanings = {name: column.meaning for name, column in TRIAL_COLUMNS.items()}
        step = view_step("trials", "tuning", description, query)
        return replace(step, columns=meanings, published=True)

    def fallback(self, stage: Stage, purpose: Purpose) -> Step:
        """Return the step that ranks every candidate for a visitor of whom nothing is known."""
        member = self._study.fallback

        def make(build: Build) -> None:
            users = relation(build, purpose, "test_users")
            numbers = build.db.values(f"select distinct fold from {users}")
            folds = (build.load(read_fold, stage, number) for number in numbers)
            tasks = [
                replace(task, fold=replace(task.fold, users=np.zeros(1, int)))
                for task in folds
                if task.fold.train.nnz
            ]
            depth = build.db.value("select count(*) from catalogue")
            job = replace(self.job(build, "(fallback)", stage, depth), only=tasks)
            found = lists_frame(
                tasks, tuned(build, member, self.trials_tables(member)).rankings(job)
            )
            with build.db.viewing(found) as frame:
                rows = f"select fold, rank as place, item_code from {frame}"
                build.db.run(f"create table fallback_items as {rows}")

        return Step(
            name="fallback_items",
            layer="recommenders",
            description="What fills a short list. One row per fold and item.",
            definition=self._definition(member),
            make=make,
            deps=(qualified(purpose, "test_users"), *task_deps(stage), *self.trials_tables(member)),
            uses=member.recommender.modules(),
        )

    def lists_step(self, name: str, stage: Stage) -> Step:
        member, table = self._members[name], f"lists_{self._slugs[name]}"
        recommender = member.recommender
        hybrids = [
            it.recommender for it in self._members.values() if name in it.recommender.members
        ]
        pooled, k = [hybrid.members_depth for hybrid in hybrids], self._depths["validation"]
        depth = max([k if self._study.is_brief(member) else self._depths[stage], *pooled])
        side_depth = 0 if member.variant_of else max([k, *pooled])
        stages: list[Stage] = [stage, "validation"] if recommender.is_learnt else [stage]
        # A learnt hybrid runs its members again, to score one another's lists.
        run = [self._members[it] for it in recommender.members if recommender.is_learnt]

        def make(build: Build) -> None:
            job = replace(self.job(build, name, stage, depth), side_depth=side_depth)
            with blamed(name):
                rankings = self.tuned(build, name).rankings(job)
            if not any(hybrid.is_learnt for hybrid in hybrids):
                job.fits.clear()
            with build.db.viewing(lists_frame(job.tasks, rankings)) as frame:
                build.db.run(f"create table {table} as from {frame}")

        deps = task_deps(stage)
        deps += (self.lists_table(other, own) for other in recommender.members for own in stages)
        for one in [member, *run]:
            deps += [*one.recommender.deps(), *self.trials_tables(one)]
        of_members = {"members": [json.loads(self._definition(it)) for it in run]} if run else {}
        return Step(
            name=table,
            layer="ablation" if member.variant_of else "recommenders",
            description=f"The {stage} lists of {name}. {recommender.summary()}",
            definition=self._definition(member, depth=depth, side_depth=side_depth, **of_members),
            make=make,
            deps=tuple(deps),
            inputs=tuple(path for one in [member, *run] for path in one.recommender.inputs()),
            columns=GLOSSARY,
            published=False,
            uses=tuple(module for one in [member, *run] for module in one.recommender.modules()),
        )

    def _trials_step(self, member: Member) -> Step:
        table, entry = f"trials_{self._slugs[member.name]}", member.entry
        budget, hides_latest = self._study.tuning.budget, not self._study.protocol.hides_at_random
        competes = member.answers(self._study.protocol.tests_repeats)

        def make(build: Build) -> None:
            job = self.job(build, member.name, "validation", primary_cutoff(build))
            with blamed(member.name):
                trials = tune(job, member, budget, hides_latest) if competes else []
            create_table(build.db, table, TRIAL_COLUMNS, trials)

        return Step(
            name=table,
            layer="tuning",
            description=f"The settings tried for {member.name}. One row per trial.",
            definition=self._definition(
                member,
                budget=budget,
                tune=competes and entry.space,
                entry=[member.name, entry.as_toml({})],
            ),
            make=make,
            deps=(*LEARNING_DEPS, *member.recommender.deps()),
            inputs=tuple(member.recommender.inputs()),
            columns={name: column.meaning for name, column in TRIAL_COLUMNS.items()},
            published=False,
            uses=member.recommender.modules(),
        )

    def _definition(self, member: Member, **more: object) -> str:
        text = self._study.text.model_dump() if member.recommender.reads_content else {}
        settings = {"algorithm": member.entry.algorithm} | member.recommender.settings()
        return json.dumps(settings | text | more, indent=2)


@contextmanager
def blamed(recommender: str) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        raise Problem(f"recommender {recommender}: {problem}") from problem


def _slugs(recommender: str) -> Iterator[str]:
    """Yield names that both SQL and Dagster take unquoted."""
    plain = re.sub(r"[^a-z0-9]", "_", recommender.lower()).strip("_")
    yield plain
    yield from (f"{plain}_{number}" for number in count(2))
