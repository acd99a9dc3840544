"""A combination of other recommenders' lists."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self

import numpy as np
from pydantic import NonNegativeFloat, model_validator

from pipelines.folds.rankings import read_ranking
from pipelines.folds.scoring import LEARNING_DEPS, primary_cutoff, user_values, validation_users
from pipelines.folds.tasks import Task, split_by_users
from pipelines.recommenders.base import Recommender
from pipelines.recommenders.job import Job
from pipelines.recommenders.pools import Pools, kept_pools, live_pools, members_lists
from pipelines.warehouse.build import Build
from recsys.combiner import Learnt, learn
from recsys.contract import Effort, Family
from recsys.hybrid import FUSED_DEPTH, POOLED_DEPTH, Combiner, Pool, continued, rank_fusion
from recsys.matrices import Floats, Mask
from recsys.settings import Names, quoted, require_known
from recsys.topk import Ranking

_FEWEST_USERS = 10  # learning from fewer does no better than weighing the members equally
_SAMPLE = 5000  # test users on whom the hybrid is tried without content or behaviour
_BLOCK_USERS = 5000  # going live, only so many users' pools are in memory at once
_FAMILIES_LEFT_WITHOUT = {"content": ["collaborative", "baseline"], "behaviour": ["content"]}


@dataclass(frozen=True)
class Working:
    """What a hybrid learns, with all its members or without one side."""

    without: str
    """nothing, content or behaviour."""
    learnt: Learnt
    best_member: str
    scores: Floats | None = None
    """Without one side: the primary metric of each sampled test user."""


class Hybrid(Recommender):
    """Reranks its members' lists: as learnt on the validation fold, or by weighted rank fusion."""

    family: Family = "hybrid"
    of: Names
    weights: dict[str, NonNegativeFloat] | None = None

    @classmethod
    def read(cls, algorithm: str, keys: dict[str, Any], context: Any) -> Self:
        for key in keys:
            require_known("key", key, ["algorithm", "of", "weights"])
        return cls.model_validate(keys)

    @model_validator(mode="after")
    def _weighs_each_member(self) -> Self:
        if self.weights is not None and set(self.weights) != set(self.of):
            raise ValueError(f"weights needs one number for each of {quoted(self.of)}")
        if self.weights and not any(self.weights.values()):
            raise ValueError("at least one of the weights must be above 0")
        return self

    @property
    def members(self) -> tuple[str, ...]:
        return self.of

    @property
    def members_depth(self) -> int:
        return POOLED_DEPTH if self.is_learnt else FUSED_DEPTH

    @property
    def is_learnt(self) -> bool:
        return self.weights is None

    @property
    def is_thread_safe(self) -> bool:
        return True

    @property
    def gist(self) -> str:
        how = "in an order learnt from past behaviour" if self.is_learnt else "by fixed weights"
        parts = "one recommender" if len(self.of) == 1 else "several simpler recommenders"
        return f"It merges the suggestions of {parts}, {how}."

    @property
    def effort(self) -> int:
        return Effort.COMBINING + 2 * len(self.of) + self.is_learnt

    def deps(self) -> list[str]:
        return list(LEARNING_DEPS) if self.is_learnt else []

    def rankings(self, job: Job) -> list[Ranking]:
        if job.stage != "live":
            return self._rankings(job)
        return [
            Ranking.stack(self._rankings(replace(job, only=split_by_users(task, _BLOCK_USERS))))
            for task in job.tasks
        ]

    def _rankings(self, job: Job) -> list[Ranking]:
        if not self._learns(job):
            fuse = rank_fusion([self.weights[name] if self.weights else 1 for name in self.of])
            return [self._fused(job, task, fuse) for task in job.tasks]
        learnt = self._learnt(job)
        table = job.colleagues.lists_table(self.of[learnt.best_member], job.stage)
        best = [read_ranking(job.build, table, task, job.depth_of(task)) for task in job.tasks]
        if learnt.method == "best member":
            return [replace(lists, scores=1 / lists.ranks) for lists in best]
        if job.stage == "live":
            pools: Iterable[Pool] = live_pools(job, self.of)
        else:
            pools = kept_pools(job, self.of, job.stage).pools
        return [
            continued(pool.ranked(learnt.combine(pool), depth), spare, depth)
            for pool, spare, depth in zip(pools, best, map(job.depth_of, job.tasks), strict=True)
        ]

    def workings(self, job: Job) -> Iterator[Working]:
        """Yield what it learnt; then the same without content, and without behaviour."""
        if not self._learns(job):
            return
        families = [job.colleagues.tuned(job.build, name).family for name in self.of]
        # Otherwise the loss of one side could be that of a member which reads the other.
        has_sides = "other" not in families and {"collaborative", "content"} <= set(families)
        # These come first, as the step that makes its lists may be learning meanwhile.
        test = kept_pools(job, self.of, "test") if has_sides else None
        whole = self._learnt(job)
        yield Working("nothing", whole, self.of[whole.best_member])
        if test is None:
            return
        validation = kept_pools(job, self.of, "validation")
        (task,), (pool,) = validation.tasks, validation.pools
        for without, left in _FAMILIES_LEFT_WITHOUT.items():
            kept = np.isin(families, left)
            if not np.isfinite(pool.ranks[kept]).any():
                continue  # as under cold-items, where behaviour alone lists nothing
            learnt = _learn(
                job.build,
                task,
                pool.part(kept, kept[validation.owners], len(task.fold.users)),
                knows_behaviour=without != "behaviour",
                tries_trees=whole.method == "trees",
            )
            best_member = list(compress(self.of, kept))[learnt.best_member]
            yield Working(without, learnt, best_member, _sample_scores(job, test, kept, learnt))

    def _learns(self, job: Job) -> bool:
        return self.is_learnt and validation_users(job.build) >= _FEWEST_USERS

    def _learnt(self, job: Job) -> Learnt:
        """Its lists and its workings are two steps, which share what it has learnt."""

        def learnt() -> Learnt:
            validation = kept_pools(job, self.of, "validation")
            return _learn(job.build, validation.tasks[0], validation.pools[0])

        return job.build.once(Learnt, [job.name], learnt)

    def _fused(self, job: Job, task: Task, fuse: Combiner) -> Ranking:
        depth = job.depth_of(task)
        pool = Pool.of(task.fold, members_lists(job, self.of, task, max(depth, self.members_depth)))
        return pool.ranked(fuse(pool), depth)


def _learn(build: Build, task: Task, pool: Pool, **options: bool) -> Learnt:
    hidden = task.codes.matrix(build.db, "select user_code, item_code from validation.held_out")

    def measure(values: Floats) -> Floats:
        lists = pool.ranked(values, primary_cutoff(build))
        return user_values(build, "validation", [task], [lists])

    return learn(pool, hidden, measure, **options)


def _sample_scores(job: Job, test: Pools, members: Mask, learnt: Learnt) -> Floats:
    """Return the primary metric of the first test users, from what only some members list."""
    tested = [
        (task, pool)
        for task, pool in zip(test.tasks, test.pools, strict=True)
        if task.purpose == "test"
    ]
    codes = [task.codes.users[task.fold.users] for task, _ in tested]
    sample = np.unique(np.concatenate(codes))[:_SAMPLE]  # codes are in a seeded order
    tasks, lists = [], []
    for (task, pool), users in zip(tested, codes, strict=True):
        sampled_users = int((users <= sample[-1]).sum())
        part = pool.part(members, members[test.owners], sampled_users)
        tasks.append(replace(task, fold=part.fold))
        lists.append(part.ranked(learnt.combine(part), job.depth))
    return user_values(job.build, "sample", tasks, lists)[: len(sample)]
