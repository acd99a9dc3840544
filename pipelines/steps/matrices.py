"""Between tables and the matrices that recommenders take. Hidden pairs never make this trip."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from pipelines.embeddings import SentenceEncoder
from pipelines.steps.rebase import rebased
from pipelines.study.options import Text
from pipelines.warehouse.build import Build
from recsys.content import Content
from recsys.contract import Fold
from recsys.matrices import Csr
from recsys.topk import Ranking

Purpose: TypeAlias = Literal["test", "validation", "live"]

# A purpose is the test folds' SQL with these relations in place of theirs.
SUBSTITUTES: dict[Purpose, dict[str, str]] = {
    "test": {},
    "validation": {name: f"validation_{name}" for name in ("held_out", "known", "candidates")},
    "live": {name: f"live_{name}" for name in ("test_users", "known", "candidates")},
}
_READ = ("users", "catalogue", "test_users", "training", "excluded", "candidates")


def fold_deps(purpose: Purpose) -> tuple[str, ...]:
    """Return the steps that decide a purpose's folds."""
    return _READ if purpose == "test" else ("protocol", *SUBSTITUTES[purpose].values())


def relation(build: Build, name: str, purpose: Purpose) -> str:
    """Return SQL for one of the folds' relations, such as `training`, for any purpose."""
    substitutes = {old: f"from {new}" for old, new in SUBSTITUTES[purpose].items()}
    return rebased(build.plan, name, **substitutes)


def read_content(build: Build, text: Text) -> Content:
    if len(build.db.columns("items")) == 1:
        return Content()
    items = "select items.* exclude (item_id) from items join catalogue using (item_id)"
    encoder = SentenceEncoder(build.home / ".embeddings", build.watcher)
    return Content(build.db.frame(f"{items} order by item_code"), text.words_to_drop(), encoder)


def read_folds(build: Build, purpose: Purpose) -> dict[int, Fold]:
    db = build.db
    shape = db.value("select count(*) from users"), db.value("select count(*) from catalogue")
    ones = np.ones(db.value("select count(*) from feedback"), np.float32)

    def columns(names: str, name: str, fold: int) -> list[np.ndarray]:
        return db.arrays(
            f"select {names} from {relation(build, name, purpose)} where fold = {fold}"
        )

    def pairs(name: str, fold: int) -> Csr:
        users, items = columns("user_code, item_code", name, fold)
        matrix = Csr((ones[: len(users)], (users, items)), shape=shape)
        matrix.data = ones[: matrix.nnz]  # shared between folds, which halves their memory
        return matrix

    def read(fold: int) -> Fold:
        users = np.sort(columns("user_code", "test_users", fold)[0])
        candidates = np.bincount(columns("item_code", "candidates", fold)[0], minlength=shape[1])
        return Fold(pairs("training", fold), users, pairs("excluded", fold), candidates > 0)

    numbers = f"select distinct fold from {relation(build, 'test_users', purpose)} order by fold"
    return {fold: read(fold) for fold in db.values(numbers)}


def lists_frame(folds: Mapping[int, Fold], rankings: Mapping[int, Ranking]) -> pl.DataFrame:
    schema = dict.fromkeys(["fold", "user_code", "rank", "item_code"], pl.Int32())
    frames = (
        pl.DataFrame(
            {
                "fold": np.full(len(ranking.columns), number, np.int32),
                "user_code": np.repeat(folds[number].users, ranking.lengths),
                "rank": ranking.ranks.astype(np.int32),
                "item_code": ranking.columns,
                "score": ranking.scores,
            }
        )
        for number, ranking in rankings.items()
    )
    return pl.concat([pl.DataFrame(schema={**schema, "score": pl.Float32()}), *frames])


def read_ranking(build: Build, lists: str, number: int, fold: Fold) -> Ranking:
    """Read back one fold of what `lists_frame` gave."""
    users, items, scores = build.db.arrays(
        f"select user_code, item_code, score from {lists} where fold = {number} "
        "order by user_code, rank"
    )
    lengths = np.bincount(users, minlength=fold.train.shape[0])[fold.users]
    return Ranking(lengths, items, scores, fold.train.shape[1])
