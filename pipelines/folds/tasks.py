"""Between tables and the matrices that recommenders take. Hidden pairs never make this trip."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256

import numpy as np
import polars as pl

from pipelines.folds.purposes import LISTED_FOR, Purpose, Stage, qualified, relation
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import Database
from recsys.contract import Fold
from recsys.matrices import Csr, Ints, diagonal, with_values
from recsys.order import steps_back
from recsys.topk import Ranking

_EVENT_SQL = {"user": "user_code", "item": "item_code", "order": "ordinal"}
_LISTS = {
    "purpose": pl.String(),
    **dict.fromkeys(["fold", "user_code", "rank", "item_code"], pl.Int32()),
    "score": pl.Float32(),
}


@dataclass(frozen=True)
class Codes:
    """The rising codes of a fold's rows and columns: only the users and items that it knows of.

    So not even the shape of its matrix depends on what comes later.
    """

    users: Ints
    items: Ints

    @cached_property
    def items_key(self) -> str:
        return sha256(self.items.tobytes()).hexdigest()

    @cached_property
    def key(self) -> str:
        return sha256(self.users.tobytes()).hexdigest() + self.items_key

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.users), len(self.items)

    def rows(self, user_codes: Ints) -> Ints:
        return _places(self.users, user_codes)

    def columns(self, item_codes: Ints) -> Ints:
        return _places(self.items, item_codes)

    def matrix(self, db: Database, pairs: str) -> Csr:
        """Read a query of distinct (user_code, item_code), and optionally each one's value."""
        users, items, *given = db.arrays(pairs)
        values = given[0] if given else np.ones(len(users), np.float32)
        rows, columns = self.rows(users), self.columns(items)
        if not (known := columns >= 0).all():  # a fold may not know of an item yet
            values, rows, columns = values[known], rows[known], columns[known]
        return Csr((values, (rows, columns)), shape=self.shape)


def _places(known: Ints, codes: Ints) -> Ints:
    """Return each code's place among the known ones, or -1."""
    size = max(known.max(initial=-1), codes.max(initial=-1)) + 1
    if size == len(known):
        return codes
    places = np.full(size, -1, np.int32)
    places[known] = np.arange(len(known))
    return places[codes]


@dataclass(frozen=True)
class Task:
    """The lists that one purpose needs from one fold."""

    stage: Stage
    purpose: Purpose
    number: int
    codes: Codes
    fold: Fold


def task_deps(stage: Stage) -> list[str]:
    """Return the steps that decide a stage's tasks."""
    of_stage = ("known_events", "known_users", "training", "split_items", "candidates")
    deps = ["main.protocol", "main.users", "main.catalogue"]
    deps += [qualified(stage, name) for name in of_stage]
    for purpose in LISTED_FOR[stage]:
        deps += [qualified(purpose, "listed_users"), qualified(purpose, "excluded")]
    return deps


def read_tasks(build: Build, stage: Stage) -> list[Task]:
    """Return the tasks in order of fold. Those of one fold have the very same training matrix."""
    tasks = []
    for number in build.db.values(f"select distinct fold from {_listed(build, stage)} order by 1"):
        whole = build.load(read_fold, stage, number)
        for purpose in LISTED_FOR[stage]:
            users = _codes(build, "user_code", relation(build, purpose, "listed_users"), number)
            if len(users):
                excluded = _pairs(relation(build, purpose, "excluded"), number)
                exclude = _compact(build, whole.codes.matrix(build.db, excluded))
                fold = replace(whole.fold, users=whole.codes.rows(users), exclude=exclude)
                tasks.append(replace(whole, purpose=purpose, fold=fold))
    return tasks


def read_fold(build: Build, stage: Stage, number: int) -> Task:
    """Return what a fold knows and may recommend, for the users of all its tasks."""
    if stage == "live":  # it comes last, and is the largest fold of all
        build.unload("test")
        build.unload("validation")
    db, known = build.db, relation(build, stage, "known_events")
    listed = np.unique(_codes(build, "user_code", _listed(build, stage), number))
    known_users = _codes(build, "user_code", relation(build, stage, "known_users"), number)
    users = np.union1d(known_users, listed)
    codes = Codes(users, _codes(build, "item_code", relation(build, stage, "split_items"), number))
    train = _compact(build, codes.matrix(db, _pairs(relation(build, stage, "training"), number)))
    offered = _codes(build, "item_code", relation(build, stage, "candidates"), number)
    rows = f"from {known} where fold = {number} and positive"
    weights = None
    if build.load(_has_weights) and db.rows(f"select 1 {rows} and weight != 1 limit 1"):
        weights = codes.matrix(db, f"select user_code, item_code, max(weight) {rows} group by all")
    buyers = None
    if build.load(_has_other_rows):
        (bought,) = db.arrays(f"select item_code {rows} and first_target")
        buyers = np.bincount(codes.columns(bought), minlength=codes.shape[1]).astype(np.float32)
    candidates = np.isin(codes.items, offered)
    fold = Fold(train, codes.rows(listed), Csr(codes.shape), candidates, weights, buyers=buyers)
    return Task(stage, stage, number, codes, fold)


def items_task(whole: Task, item_codes: Ints) -> Task:
    """Return the task of listing what is like each of some items. No item is like itself."""
    codes = Codes(whole.codes.items, whole.codes.items)
    rows, selves = codes.rows(item_codes), diagonal(len(codes.items))
    fold = replace(whole.fold, users=rows[rows >= 0], exclude=selves, of_items=True)
    return replace(whole, purpose="alike", codes=codes, fold=fold)


def read_cue_tasks(build: Build) -> list[Task]:
    """Return the task, if there is one, by which "more like this" is tested."""
    return [
        items_task(build.load(read_fold, "test", number), _codes(build, "cue", "cues", number))
        for number in build.db.values("select distinct fold from cues")
    ]


def in_blocks(task: Task, size: int) -> list[Task]:
    """Cut a task into ones with at most so many users."""
    blocks = np.split(task.fold.users, range(size, len(task.fold.users), size))
    return [replace(task, fold=replace(task.fold, users=users)) for users in blocks]


def read_events(build: Build, task: Task, columns: Collection[str]) -> pl.DataFrame:
    """Return the rows behind a task's matrix. The last are kept, for tuning's next trial."""
    kept, key = build.load(_last_events), (task.stage, task.number, tuple(columns))
    if key not in kept:
        kept.clear()
        values = ", ".join(f'{_EVENT_SQL.get(name, name)} as "{name}"' for name in columns)
        rows = relation(build, task.stage, "known_events")
        if "user_id" in columns:
            rows += " join users using (user_code) join catalogue using (item_code)"
        events = build.db.frame(
            f"select {values} from {rows} where fold = {task.number} and positive"
        )
        places = {"user": task.codes.rows, "item": task.codes.columns}
        kept[key] = events.with_columns(
            **{name: places[name](events[name].to_numpy()) for name in places if name in columns}
        )
    return kept[key]


def read_steps(build: Build, stage: Stage, number: int) -> Csr | None:
    """Return the order of each user's items in a fold, if the study has times or an order."""
    if not has_order(build):
        return None
    whole = build.load(read_fold, stage, number)
    steps = steps_back(
        read_events(build, whole, ("user", "item", "time", "order")), whole.codes.shape
    )
    return with_values(whole.fold.train, steps.data)  # the same cells, so they share their indices


def has_order(build: Build) -> bool:
    return build.db.value("select has_order from protocol")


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
        .with_columns(purpose=pl.lit(task.purpose), fold=task.number)
        .select(pl.col(name).cast(kind) for name, kind in _LISTS.items())
        for task, ranking in zip(tasks, rankings, strict=True)
    )
    return pl.concat([pl.DataFrame(schema=_LISTS), *frames])


def read_ranking(build: Build, lists: str, task: Task, depth: int) -> Ranking:
    """Read back one task of what `lists_frame` gave, or one block of a task."""
    first, last = task.codes.users[task.fold.users[[0, -1]]]
    users, items, scores = build.db.arrays(
        f"select user_code, item_code, score from {lists} "
        f"where purpose = '{task.purpose}' and fold = {task.number} and rank <= {depth} "
        f"and user_code between {first} and {last} order by user_code, rank"
    )
    height, width = task.codes.shape
    lengths = np.bincount(task.codes.rows(users), minlength=height)[task.fold.users]
    return Ranking(lengths, task.codes.columns(items), scores, width)


def _listed(build: Build, stage: Stage) -> str:
    each = (f"from {relation(build, purpose, 'listed_users')}" for purpose in LISTED_FOR[stage])
    return f"({' union all '.join(each)})"


def _codes(build: Build, column: str, rows: str, number: int) -> Ints:
    return np.sort(build.db.arrays(f"select {column} from {rows} where fold = {number}")[0])


def _pairs(rows: str, number: int) -> str:
    return f"select user_code, item_code from {rows} where fold = {number}"


def _compact(build: Build, binary: Csr) -> Csr:
    """All the binary matrices share one array of ones, which halves their memory."""
    binary.data = build.load(_ones)[: binary.nnz]
    return binary


def _ones(build: Build) -> np.ndarray:
    return np.ones(build.db.value("select countif(first_row) from events"), np.float32)


def _has_weights(build: Build) -> bool:
    return bool(build.db.rows("select 1 from events where weight != 1 limit 1"))


def _has_other_rows(build: Build) -> bool:
    return bool(build.db.rows("select 1 from events where positive and not target limit 1"))


def _last_events(build: Build) -> dict[object, pl.DataFrame]:
    return {}
