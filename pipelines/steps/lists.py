"""Steps that run the recommenders and write their lists back as tables."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from pipelines.folds.purposes import Purpose, Stage, code_of, qualified
from pipelines.folds.rankings import store_lists
from pipelines.folds.scoring import MetricFailure
from pipelines.folds.tasks import Task, read_cue_tasks, read_tasks, task_deps
from pipelines.recommenders.base import Recommender
from pipelines.recommenders.job import Job
from pipelines.steps.sql import GLOSSARY, view_step
from pipelines.steps.tuning import tuned
from pipelines.study.lineup import Member
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import literal
from pipelines.warehouse.step import Step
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
        self._by_name = {member.name: member for member in study.lineup + study.repeat_yardsticks}
        self.members = list(self._by_name.values())
        self._slugs: dict[str, str] = {}
        for name in self._by_name:
            self._slugs[name] = next(
                slug for slug in _slugs(name) if slug not in self._slugs.values()
            )

    def steps(self, stage: Stage) -> list[Step]:
        return [self.lists_step(name, stage) for name in self._by_name]

    def job(self, build: Build, name: str, stage: Stage, depth: int) -> Job:
        return Job(build, name, stage, depth, self._study.text, self._study.compute, self)

    def lists_table(self, name: str, stage: Stage) -> str:
        return qualified(stage, f"lists_{self._slugs[name]}")

    def trials_name(self, name: str) -> str:
        return f"trials_{self._slugs[name]}"

    def trials_tables(self, member: Member) -> list[str]:
        """Return the one or none. An ablation variant takes what its parent's tuning found."""
        name = member.variant_of or member.name
        return [f"main.{self.trials_name(name)}"] if member.entry.space else []

    def tuned(self, build: Build, name: str) -> Recommender:
        member = self._by_name[name]
        return tuned(build, member, self.trials_tables(member))

    def own_lists(
        self,
        members: Sequence[Member],
        stage: Stage,
        purposes: list[Purpose],
        name: str = "own_lists",
    ) -> Step:
        codes = [code_of(purpose) for purpose in purposes]
        selects = [
            f"select {literal(member.name)} as recommender, * exclude (purpose) "
            f"from {self.lists_table(member.name, stage)} "
            f"where purpose in {codes} and rank <= {self._depths[stage]}"
            for member in members
        ]
        query = "\nunion all\n".join(selects or [_NO_LISTS])
        return view_step(name, "results", "The lists as they were made, in codes.", query)

    def lists_step(self, name: str, stage: Stage) -> Step:
        member, table = self._by_name[name], f"lists_{self._slugs[name]}"
        depth, other_depths = self._lengths(member, stage)
        rerun = self._rerun_by(member)
        run = [member, *rerun]

        def make(build: Build) -> None:
            tasks = self._tasks(build, member, stage)
            job = self.job(build, name, stage, depth)
            job = replace(job, other_depths=other_depths, only=tasks)
            store_lists(build.db, table, tasks, self._rankings(job))

        members = [json.loads(self.definition(other)) for other in rerun]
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
        recommenders = (member.recommender for member in self.members)
        return [recommender for recommender in recommenders if name in recommender.members]

    def _rerun_by(self, member: Member) -> list[Member]:
        """A learnt hybrid runs its members again, to score one another's lists."""
        names = member.recommender.members if member.recommender.is_learnt else ()
        return [self._by_name[name] for name in names]

    def definition(self, member: Member, **more: object) -> str:
        text = self._study.text.model_dump() if member.recommender.reads_content else {}
        settings = {"algorithm": member.entry.algorithm} | member.recommender.settings()
        return json.dumps(settings | text | more, indent=2)


@contextmanager
def blamed(recommender: str) -> Iterator[None]:
    try:
        yield
    except MetricFailure:
        raise
    except Problem as problem:
        raise Problem(f"recommender {recommender}: {problem}") from problem


def _slugs(recommender: str) -> Iterator[str]:
    """Yield names that both SQL and Dagster take unquoted."""
    plain = re.sub(r"[^a-z0-9]", "_", recommender.lower()).strip("_")
    yield plain
    yield from (f"{plain}_{number}" for number in count(2))
