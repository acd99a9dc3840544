"""A combination of other recommenders' lists."""

from typing import Any, Self

from pydantic import NonNegativeFloat, model_validator

from pipelines.recommenders.base import Recommender
from pipelines.recommenders.job import Job
from pipelines.steps.scoring import LEARNING_DEPS, can_learn, primary_cutoff, user_values
from pipelines.steps.tasks import Task, read_ranking, read_tasks
from recsys.combiner import learn
from recsys.contract import Family
from recsys.hybrid import Combiner, Pool, rank_fusion
from recsys.matrices import Floats
from recsys.settings import Names, quoted, require_known
from recsys.topk import Ranking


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
    def is_learnt(self) -> bool:
        return self.weights is None

    def deps(self) -> list[str]:
        return list(LEARNING_DEPS) if self.is_learnt else []

    def rankings(self, job: Job) -> list[Ranking]:
        if self.weights:
            combine = rank_fusion([self.weights[name] for name in self.of])
        elif can_learn(job.build):
            combine = self._learnt(job)
        else:
            combine = rank_fusion([1] * len(self.of))
        pools = (self._pool(job, task) for task in job.tasks)
        return [pool.ranked(combine(pool), job.depth) for pool in pools]

    def _pool(self, job: Job, task: Task) -> Pool:
        tables = (job.lists_table(name, task.stage) for name in self.of)
        return Pool.of(task.fold, [read_ranking(job.build, table, task) for table in tables])

    def _learnt(self, job: Job) -> Combiner:
        build = job.build
        (task,) = build.load(read_tasks, "validation")
        pool, k = self._pool(job, task), primary_cutoff(build)
        hidden = task.codes.matrix(build.db, "select user_code, item_code from validation.held_out")

        def measure(scores: Floats) -> Floats:
            return user_values(build, "validation", [task], [pool.ranked(scores, k)])

        return learn(pool, hidden, measure)
