"""A combination of other recommenders' lists."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import NonNegativeFloat, model_validator

from pipelines.folds.purposes import Stage
from pipelines.folds.rankings import read_ranking
from pipelines.folds.scoring import LEARNING_DEPS, can_learn, primary_cutoff, user_values
from pipelines.folds.tasks import Task, in_blocks, read_tasks
from pipelines.recommenders.base import Recommender
from pipelines.recommenders.job import Job
from pipelines.scratch import scratch_folder
from pipelines.warehouse.build import Build
from recsys.combiner import Learnt, learn
from recsys.contract import Effort, Family
from recsys.hybrid import FUSED_DEPTH, POOLED_DEPTH, Combiner, Pool, continued, rank_fusion
from recsys.matrices import Floats, Ints
from recsys.settings import Names, quoted, require_known
from recsys.topk import Ranking

_SAMPLE = 5000  # test users on whom the hybrid is tried without content or behaviour
_BLOCK_USERS = 5000  # going live, only so many users' pools are in memory at once


@dataclass(frozen=True)
class _Pools:
    tasks: list[Task]
    pools: list[Pool]
    owners: Ints
    """For each row of the pools' scores, the member that gave it."""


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
            Ranking.stack(self._rankings(replace(job, only=in_blocks(task, _BLOCK_USERS))))
            for task in job.tasks
        ]

    def _rankings(self, job: Job) -> list[Ranking]:
        if not (self.is_learnt and can_learn(job.build)):
            fuse = rank_fusion([self.weights[name] if self.weights else 1 for name in self.of])
            return [self._fused(job, task, fuse) for task in job.tasks]
        learnt = self._learnt(job)
        table = job.colleagues.lists_table(self.of[learnt.best_member], job.stage)
        best = [read_ranking(job.build, table, task, job.depth_of(task)) for task in job.tasks]
        if learnt.method == "best member":
            return [replace(lists, scores=1 / lists.ranks) for lists in best]
        pools = self._live_pools(job) if job.stage == "live" else self._pools(job, job.stage).pools
        return [
            continued(pool.ranked(learnt.combine(pool), depth), spare, depth)
            for pool, spare, depth in zip(pools, best, map(job.depth_of, job.tasks), strict=True)
        ]

    def workings(self, job: Job) -> Iterator[tuple[str, Learnt, str, Floats | None]]:
        """Yield what it chose, and its best member; then the same without content, and without
        behaviour, each with the test users' scores."""
        if not can_learn(job.build):
            return
        whole = self._learnt(job)
        yield "nothing", whole, self.of[whole.best_member], None
        families = [job.colleagues.tuned(job.build, name).family for name in self.of]
        # Otherwise the loss of one side could be that of a member which reads the other.
        if "other" in families or not {"collaborative", "content"} <= set(families):
            return
        parts = {
            "content": np.isin(families, ["collaborative", "baseline"]),
            "behaviour": np.isin(families, ["content"]),
        }
        validation, test = self._pools(job, "validation"), self._pools(job, "test")
        tested = [
            (task, pool)
            for task, pool in zip(test.tasks, test.pools, strict=True)
            if task.purpose == "test"
        ]
        codes = [task.codes.users[task.fold.users] for task, _ in tested]
        sample = np.unique(np.concatenate(codes))[:_SAMPLE]  # codes are in a seeded order
        for without, kept in parts.items():
            if not np.isfinite(validation.pools[0].ranks[kept]).any():
                continue  # as under cold-items, where behaviour alone lists nothing
            (task,), (pool,) = validation.tasks, validation.pools
            pool = pool.part(kept, kept[validation.owners], len(task.fold.users))
            learnt = _learn(
                job.build,
                task,
                pool,
                knows_behaviour=without != "behaviour",
                tries_trees=whole.method == "trees",
            )
            tasks, lists = [], []
            for (task, pool), own in zip(tested, codes, strict=True):
                part = pool.part(kept, kept[test.owners], int((own <= sample[-1]).sum()))
                tasks.append(replace(task, fold=part.fold))
                lists.append(part.ranked(learnt.combine(part), job.depth))
            values = user_values(job.build, "sample", tasks, lists)[: len(sample)]
            yield without, learnt, str(np.array(self.of)[kept][learnt.best_member]), values

    def _learnt(self, job: Job) -> Learnt:
        kept = job.build.load(_kept, job.name, None)
        if "learnt" not in kept:
            validation = self._pools(job, "validation")
            kept["learnt"] = _learn(job.build, validation.tasks[0], validation.pools[0])
        return kept["learnt"]

    def _pools(self, job: Job, stage: Stage) -> _Pools:
        """Every member scores every pair that any of them lists."""
        kept = job.build.load(_kept, job.name, stage)
        if "pools" not in kept:
            tasks = job.build.load(read_tasks, stage)
            listed = [self._listed(job, task) for task in tasks]
            own_scores, views, owners = [], [], list(range(len(self.of)))
            for index, found in enumerate(self._pair_scores(job, stage, tasks, listed)):
                own_scores += found[:1] or [[pool.scores[index] for pool in listed]]
                views += found[1:]
                owners += [index] * len(found[1:])
            pools = [
                replace(pool, scores=np.array(own, np.float32))
                for pool, *own in zip(listed, *own_scores, *views, strict=True)
            ]
            kept["pools"] = _Pools(tasks, pools, np.array(owners))
        return kept["pools"]

    def _live_pools(self, job: Job) -> Iterator[Pool]:
        """Yield the same for one task at a time. Scores wait on disk, so each member fits once."""
        with scratch_folder() as folder:
            files = [Path(folder, f"{number}.npz") for number in range(len(self.of))]
            listed = (self._listed(job, task) for task in job.tasks)
            scored = self._pair_scores(job, "live", job.tasks, listed)
            for file, found in zip(files, scored, strict=True):
                np.savez(file, *(np.array(ways, np.float32) for ways in zip(*found, strict=True)))
            for number, task in enumerate(job.tasks):
                each = [_stored(file, number) for file in files]
                scores = np.vstack([*(ways[:1] for ways in each), *(ways[1:] for ways in each)])
                yield replace(self._listed(job, task), scores=scores)

    def _listed(self, job: Job, task: Task) -> Pool:
        return Pool.of(job.ordered(task), self._lists(job, task, POOLED_DEPTH))

    def _pair_scores(
        self, job: Job, stage: Stage, tasks: list[Task], pools: Iterable[Pool]
    ) -> Iterator[list[list[Floats]]]:
        """Yield each member's scores of the pools' pairs: in each of its ways, for each task."""
        asking = [
            replace(task, fold=replace(task.fold, pairs=pool.cells()))
            for task, pool in zip(tasks, pools, strict=True)
        ]
        for name in self.of:
            own = replace(job, name=name, stage=stage, only=asking)
            yield job.colleagues.tuned(job.build, name).pair_scores(own)
            own.fits.clear()

    def _fused(self, job: Job, task: Task, fuse: Combiner) -> Ranking:
        depth = job.depth_of(task)
        pool = Pool.of(task.fold, self._lists(job, task, max(depth, self.members_depth)))
        return pool.ranked(fuse(pool), depth)

    def _lists(self, job: Job, task: Task, depth: int) -> list[Ranking]:
        tables = (job.colleagues.lists_table(name, task.stage) for name in self.of)
        return [read_ranking(job.build, table, task, depth) for table in tables]


def _learn(build: Build, task: Task, pool: Pool, **options: bool) -> Learnt:
    hidden = task.codes.matrix(build.db, "select user_code, item_code from validation.held_out")

    def measure(values: Floats) -> Floats:
        lists = pool.ranked(values, primary_cutoff(build))
        return user_values(build, "validation", [task], [lists])

    return learn(pool, hidden, measure, **options)


def _stored(file: Path, number: int) -> Floats:
    with np.load(file) as arrays:
        return arrays[f"arr_{number}"]


def _kept(build: Build, name: str, stage: Stage | None) -> dict[str, Any]:
    """A hybrid's lists and its workings are two steps, which share what it has learnt."""
    return {}
