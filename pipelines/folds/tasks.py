"""Between tables and the matrices that recommenders take. Hidden pairs never make this trip."""

from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from pipelines.folds.codes import Codes
from pipelines.folds.purposes import LISTED_FOR, Purpose, Stage, qualified, relation
from pipelines.warehouse.build import Build
from recsys.contract import Fold
from recsys.matrices import Csr, Ints, diagonal, in_parts

_BLOCK_USERS = 25_000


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
                exclude = _compact(build, _read_excluded(build, whole, purpose, users))
                fold = replace(whole.fold, users=whole.codes.rows(users), exclude=exclude)
                tasks.append(replace(whole, purpose=purpose, fold=fold))
    return tasks


def _read_excluded(build: Build, whole: Task, purpose: Purpose, users: Ints) -> Csr:
    """Going live, these are all the pairs, which would take five times their size if read whole."""
    pairs = _pairs(relation(build, purpose, "excluded"), whole.number)
    blocks = in_parts(users, _BLOCK_USERS)
    queries = (f"{pairs} and user_code between {block[0]} and {block[-1]}" for block in blocks)
    return reduce(add, (whole.codes.matrix(build.db, query) for query in queries))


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


def split_by_users(task: Task, size: int) -> list[Task]:
    """Cut a task into ones with at most so many users."""
    blocks = in_parts(task.fold.users, size)
    return [replace(task, fold=replace(task.fold, users=users)) for users in blocks]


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
