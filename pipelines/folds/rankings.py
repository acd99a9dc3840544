"""Between the rankings that recommenders return and tables of lists."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from pipelines.folds.purposes import code_of
from pipelines.folds.tasks import Task
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import Database
from recsys.topk import Ranking

_LISTS = {
    "purpose": pl.Int8(),
    **dict.fromkeys(["fold", "user_code", "rank", "item_code"], pl.Int32()),
    "score": pl.Float32(),
}
# Left to choose, DuckDB takes longer trying each kind of compression than using one.
_STORED = """
    purpose tinyint using compression rle,
    fold integer using compression rle,
    user_code integer using compression rle,
    rank integer using compression bitpacking,
    item_code integer using compression bitpacking,
    score float using compression uncompressed
"""


def store_lists(db: Database, table: str, tasks: list[Task], rankings: list[Ranking]) -> None:
    db.run(f"create table {table} ({_STORED})")
    with db.viewing(lists_frame(tasks, rankings)) as frame:
        db.run(f"insert into {table} by name from {frame}")


def lists_frame(tasks: Sequence[Task], rankings: Sequence[Ranking]) -> pl.DataFrame:
    frames = (
        pl.DataFrame(
            {
                "user_code": np.repeat(task.codes.users[task.fold.users], ranking.lengths),
                "rank": ranking.ranks,
                "item_code": task.codes.items[ranking.columns],
                "score": ranking.scores,
            }
        )
        .with_columns(purpose=code_of(task.purpose), fold=task.number)
        .select(pl.col(name).cast(kind) for name, kind in _LISTS.items())
        for task, ranking in zip(tasks, rankings, strict=True)
    )
    return pl.concat([pl.DataFrame(schema=_LISTS), *frames])


def read_ranking(build: Build, lists: str, task: Task, depth: int) -> Ranking:
    """Read back one task of what `lists_frame` gave, or one block of a task."""
    first, last = task.codes.users[task.fold.users[[0, -1]]]
    users, items, scores = build.db.arrays(
        f"select user_code, item_code, score from {lists} "
        f"where purpose = {code_of(task.purpose)} and fold = {task.number} and rank <= {depth} "
        f"and user_code between {first} and {last} order by user_code, rank"
    )
    height, width = task.codes.shape
    lengths = np.bincount(task.codes.rows(users), minlength=height)[task.fold.users]
    return Ranking(lengths, task.codes.columns(items), scores, width)
