"""Runs a model over folds, and measures its lists with the metric views' own SQL."""

from collections.abc import Mapping
from contextlib import closing

from pipelines.cluster import Cluster
from pipelines.steps.matrices import (
    Purpose,
    fold_deps,
    lists_frame,
    read_content,
    read_folds,
    relation,
)
from pipelines.steps.rebase import rebased
from pipelines.study.lineup import Member
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from recsys.algorithms.embedding import Embedding
from recsys.content import Content
from recsys.contract import Algorithm, Fold
from recsys.harness import recommend_all
from recsys.matrices import Floats, Ints
from recsys.topk import Ranking

LEARNING_DEPS = (*fold_deps("validation"), "primary_metric", "evidence")
"""What tuning and learnt hybrids read."""


def can_learn(build: Build) -> bool:
    """Return whether the validation fold has enough users."""
    return build.db.value(
        "select count(distinct user_code) >= (select fewest_users from evidence) "
        "from validation_held_out"
    )


def content_for(build: Build, study: Study, member: Member) -> Content:
    return build.load(read_content, study.text) if member.reads_content else Content()


def rankings(
    build: Build, study: Study, member: Member, model: Algorithm, purpose: Purpose, depth: int
) -> dict[int, Ranking]:
    folds, content = build.load(read_folds, purpose), content_for(build, study, member)
    # The sentence model's cache is on this machine.
    if study.compute.scheduler and not isinstance(model, Embedding):
        return build.load(_connect, study.compute.scheduler).recommend(model, folds, content, depth)
    return dict(zip(folds, recommend_all(model, [*folds.values()], content, depth), strict=True))


def _connect(build: Build, address: str) -> Cluster:
    return build.db.until_closed.enter_context(closing(Cluster(address)))


def primary_cutoff(build: Build) -> int:
    return build.db.value("select k from primary_metric")


def user_values(
    build: Build, purpose: Purpose, folds: Mapping[int, Fold], found: Mapping[int, Ranking]
) -> tuple[Ints, Floats]:
    """Return the users of some folds, in order, and each one's primary metric on these lists."""
    column = build.db.value("select if(metric = 'map', 'ap', metric) from primary_metric")
    numbers = ", ".join(map(str, found))
    with build.db.viewing(lists_frame(folds, found)) as frame:
        scores = rebased(
            build.plan,
            "user_accuracy",
            lists=f"select '' as recommender, * from {frame}",
            lineup="select '' as recommender",
            cutoffs="select k from primary_metric",
            held_out=f"from {relation(build, 'held_out', purpose)} where fold in ({numbers})",
        )
        # Rounded, as the order in which threads add must not decide between equals.
        users, values = build.db.arrays(
            f"select user_code, round({column}, 12) from {scores} order by user_code"
        )
    return users, values
