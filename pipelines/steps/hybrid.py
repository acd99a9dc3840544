"""Makes a hybrid's lists from its members' tables."""

from collections.abc import Callable

import numpy as np

from pipelines.steps.matrices import Purpose, read_folds, read_ranking
from pipelines.steps.models import can_learn, primary_cutoff, user_values
from pipelines.warehouse.build import Build
from recsys.combiner import learn
from recsys.hybrid import Combiner, Hybrid, Pool, rank_fusion
from recsys.matrices import Csr, Floats
from recsys.topk import Ranking


def hybrid_rankings(
    build: Build,
    hybrid: Hybrid,
    table: Callable[[str, Purpose], str],
    purpose: Purpose,
    depth: int,
) -> dict[int, Ranking]:
    def pool(purpose: Purpose, number: int) -> Pool:
        fold = build.load(read_folds, purpose)[number]
        lists = [read_ranking(build, table(name, purpose), number, fold) for name in hybrid.of]
        return Pool.of(fold, lists)

    if hybrid.weights:
        combine = rank_fusion([hybrid.weights[name] for name in hybrid.of])
    elif can_learn(build):
        combine = _learnt(build, pool("validation", 0))
    else:
        combine = rank_fusion([1] * len(hybrid.of))
    pools = ((number, pool(purpose, number)) for number in build.load(read_folds, purpose))
    return {number: pooled.ranked(combine(pooled), depth) for number, pooled in pools}


def _learnt(build: Build, pool: Pool) -> Combiner:
    users, items = build.db.arrays("select user_code, item_code from validation_held_out")
    hidden = Csr((np.ones(len(users), bool), (users, items)), shape=pool.fold.train.shape)

    def measure(scores: Floats) -> Floats:
        lists = pool.ranked(scores, primary_cutoff(build))
        return user_values(build, "validation", {0: pool.fold}, {0: lists})[1]

    return learn(pool, hidden, measure)
