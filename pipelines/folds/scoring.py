"""Scores lists that are not kept, such as tuning's, with the SQL that scores the test's."""

from collections.abc import Sequence
from typing import Literal

from pipelines.folds.rankings import lists_frame
from pipelines.folds.tasks import Task, task_deps
from pipelines.sources.tables.side import MISTAKES
from pipelines.warehouse.build import Build
from recsys.errors import Problem
from recsys.matrices import Floats
from recsys.topk import Ranking

LEARNING_DEPS = (
    *task_deps("validation"),
    "validation.held_out",
    "validation.list_metrics",
    "main.primary_metric",
    "main.evidence",
)
"""What tuning and learnt hybrids read."""


class MetricFailure(Problem):
    """The user's own metric is at fault, whichever recommender was being scored."""


def validation_users(build: Build) -> int:
    return build.db.value("select count(distinct user_code) from validation.held_out")


def primary_cutoff(build: Build) -> int:
    return build.db.value("select k from primary_metric")


def user_values(
    build: Build,
    purpose: Literal["validation", "sample"],
    tasks: Sequence[Task],
    rankings: Sequence[Ranking],
) -> Floats:
    """Return the primary metric of each test user of these tasks' folds, in order of code."""
    db, folds = build.db, ", ".join(str(task.number) for task in tasks)
    with db.viewing(lists_frame(tasks, rankings).drop("purpose", "score")) as frame:
        db.run(f"insert into {purpose}.lists by name select '' as recommender, * from {frame}")
    # Rounded, as the order in which threads add must not decide between equals.
    try:
        (values,) = db.arrays(
            f"select round(avg(value), 12) from {purpose}.list_metrics where fold in ({folds}) "
            "group by user_code order by user_code"
        )
    except MISTAKES as error:
        raise MetricFailure(
            f"the primary metric, from protocol.metrics, failed: {error}"
        ) from error
    db.run(f"truncate {purpose}.lists")
    return values
