"""Steps that run the recommenders and write their lists back as tables."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

import numpy as np

from pipelines.folds.purposes import Purpose, Stage, qualified, relation
from pipelines.folds.rankings import lists_frame
from pipelines.folds.scoring import LEARNING_DEPS, primary_cutoff
from pipelines.folds.tasks import Task, read_cue_tasks, read_fold, read_tasks, task_deps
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
from recsys.topk import Ranking

_NO_LISTS = (
    "select '' as recommender, 0 as fold, 0 as user_code, 0 as rank, 0 as item_code, "
    "0::float as score where false"
)
_GOES_LIVE = "select count(*) from live.lineup where ? in list_append(members, recommender)"


class ListSteps:
    """Each recommender has private tables: its lists at each stage, and its tuning's trials."""

    def __init__(self, study: Study) -> None:
        self._study = study
        # Two lists together are compared with one of twice the length.
        depth = max(*study.protocol.cutoffs, 2 * study.protocol.primary_metric[1])
        self._depths = {
            "test": depth,
            "validation": study.protocol.primary_metric[1],
            "live": study.live_k,
        }
        self._members = {
            member.name: member for member in [*study.lineup, *study.repeat_yardsticks]
        }
        self._tuned = [member for member in self._members.values() if member.is_tuned]
        self._slugs: dict[str, str] = {}
        for name in self._members:
            self._slugs[name] = next(
                slug for slug in _slugs(name) if slug not in self._slugs.values()
            )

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

    def own_lists(
        self,
        members: Sequence[Member],
        stage: Stage,
        purposes: list[Purpose],
        name: str = "own_lists",
    ) -> Step:
        selects = [
            f"select {literal(member.name)} as recommender, * exclude (purpose) "
            f"from {self.lists_table(member.name, stage)} "
            f"where purpose in {purposes} and rank <= {self._depths[stage]}"
            for member in members
        ]
        query = "\nunion all\n".join(selects or [_NO_LISTS])
        return view_step(name, "results", "The lists as they were made, in codes.", query)

    def all_trials(self) -> Step:
        nulls = ", ".join(
            f"null::{column.type} as {name}" for name, column in TRIAL_COLUMNS.items()
        )
        tables = [table for member in self._tuned for table in self.trials_tables(member)]
        query = "\nunion all\n".join(
            [f"select {nulls} where false", *(f"from {table}" for table in tables)]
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
            rankings = tuned(build, member, self.trials_tables(member)).rankings(job)
            with build.db.viewing(lists_frame(tasks, rankings)) as frame:
                rows = f"select fold, rank as place, item_code from {frame}"
                build.db.run(f"create table fallback_items as {rows}")

        return Step(
            name="fallback_items",
            layer="recommenders",
            description="What fills a short list. One row per fold and item.",
            definition=self.definition(member),
            make=make,
            deps=(qualified(purpose, "test_users"), *task_deps(stage), *self.trials_tables(member)),
            uses=member.recommender.modules(),
        )

    def lists_step(self, name: str, stage: Stage) -> Step:
        member, table = self._members[name], f"lists_{self._slugs[name]}"
        depth, other_depths = self._lengths(member, stage)
        run = [member, *self._rerun_by(member)]

        def make(build: Build) -> None:
            tasks = self._tasks(build, member, stage)
            job = self.job(build, name, stage, depth)
            job = replace(job, other_depths=other_depths, only=tasks)
            with build.db.viewing(lists_frame(tasks, self._rankings(job))) as frame:
                build.db.run(f"create table {table} as from {frame}")

        members = [json.loads(self.definition(other)) for other in run[1:]]
        return Step(
            name=table,
            layer="ablation" if member.variant_of else "recommenders",
            description=f"The {stage} lists of {name}. {member.recommender.summary()}",
            definition=self.definition(member, depth=depth, depths=other_depths, members=members),
            make=make,
            deps=tuple(self._lists_deps(member, stage)),
            inputs=tuple(path for one in run for path in one.recommender.inputs()),
            columns=GLOSSARY,
            published=False,
            uses=tuple(module for one in run for module in one.recommender.modules()),
        )

    def _lengths(self, member: Member, stage: Stage) -> tuple[int, dict[Purpose, int]]:
        """Return the length of its lists, and that for the purposes scored at one cutoff alone."""
        k = self._study.protocol.primary_metric[1]
        pooled = max((hybrid.members_depth for hybrid in self._hybrids_of(member.name)), default=0)
        own = k if self._study.is_brief(member) else self._depths[stage]
        return max(own, pooled), {"other": max(k, pooled), "everyone": max(k, pooled), "alike": k}

    def _tasks(self, build: Build, member: Member, stage: Stage) -> list[Task]:
        if stage == "live" and not build.db.value(_GOES_LIVE, member.name):
            return []  # which one the verdict would choose was not known when this was planned
        tasks = build.load(read_tasks, stage)
        if member.variant_of:
            return [task for task in tasks if task.purpose == stage]
        if stage == "test" and member.recommender.scores_items:
            return sorted([*tasks, *build.load(read_cue_tasks)], key=lambda task: task.number)
        return tasks

    def _rankings(self, job: Job) -> list[Ranking]:
        with blamed(job.name):
            is_idle = job.stage == "live" and not job.tasks
            rankings = [] if is_idle else self.tuned(job.build, job.name).rankings(job)
        if not any(hybrid.is_learnt for hybrid in self._hybrids_of(job.name)):
            job.fits.clear()
        return rankings

    def _lists_deps(self, member: Member, stage: Stage) -> list[str]:
        recommender, deps = member.recommender, task_deps(stage)
        if stage == "live":
            deps.append("live.lineup")
        if stage == "test" and recommender.scores_items:
            deps.append("main.cues")
        stages: list[Stage] = [stage, "validation"] if recommender.is_learnt else [stage]
        deps += (self.lists_table(name, own) for name in recommender.members for own in stages)
        for one in [member, *self._rerun_by(member)]:
            deps += [*one.recommender.deps(), *self.trials_tables(one)]
        return deps

    def _hybrids_of(self, name: str) -> list[Recommender]:
        recommenders = (member.recommender for member in self._members.values())
        return [recommender for recommender in recommenders if name in recommender.members]

    def _rerun_by(self, member: Member) -> list[Member]:
        """A learnt hybrid runs its members again, to score one another's lists."""
        names = member.recommender.members if member.recommender.is_learnt else ()
        return [self._members[name] for name in names]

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
            definition=self.definition(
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

    def definition(self, member: Member, **more: object) -> str:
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
